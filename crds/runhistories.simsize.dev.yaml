# Generated from src/api by `./dev generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: runhistories.simsize.dev
spec:
  group: simsize.dev
  names:
    categories:
    - simsize
    kind: RunHistory
    plural: runhistories
    shortNames:
    - rh
    singular: runhistory
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.simsize\.dev/profile
      name: Profile
      type: string
    - jsonPath: .spec.format
      name: Format
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          A chunk of a SizingProfile's finished attempts, tied to it by the label
          simsize.dev/profile.
        properties:
          spec:
            description: Finished attempts. Read them with `simsize history export`; do not edit them.
            properties:
              format:
                description: >-
                  The version of the records' format. A chunk of an unknown version is left
                  untouched.
                format: uint32
                maximum: 1000.0
                minimum: 1.0
                type: integer
              records:
                description: One JSON object a line.
                type: string
            required:
            - format
            - records
            type: object
        required:
        - spec
        title: RunHistory
        type: object
    served: true
    storage: true
