# 60 Lennard-Jones melts, from 11,000 to 300,000 atoms. The template is sized for the largest, as it would have to be
# without simsize. Each takes only a few steps, so that the sweep ends in minutes.
apiVersion: simsize.dev/v1alpha1
kind: SimulationJob
metadata:
  name: melt
spec:
  profile: lammps
  sweep:
    grid:
      - {name: box, range: {from: 14, to: 42, step: 2}}
      - {name: cutoff, values: [2.5, 3, 3.5, 4]}
  parallelism: {max: 4}
  files:
    - path: /case/melt.in
      content: |
        units        lj
        lattice      fcc 0.8442
        region       cube block 0 $(box) 0 $(box) 0 $(box)
        create_box   1 cube
        create_atoms 1 box
        mass         1 1.0
        velocity     all create 3.0 87287
        pair_style   lj/cut $(cutoff)
        pair_coeff   1 1 1.0 1.0
        fix          1 all nve
        run          5
  template:
    spec:
      containers:
        - name: sim
          # Built by ./dev. On another cluster, name any image that has `lmp`.
          image: localhost/lammps:dev
          command: [lmp, -in, /case/melt.in, -log, none]
          resources:
            requests: {cpu: 400m, memory: 320Mi}
