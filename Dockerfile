FROM rust:1.100-bookworm AS build
WORKDIR /source
COPY . .
RUN hack/image-root release /image

# The two programs, the libraries that they load and the public CAs: no shell and no package manager.
FROM scratch
COPY --from=build /image /
ENV PATH=/usr/local/bin
USER 65532:65532
ENTRYPOINT ["simsize"]
