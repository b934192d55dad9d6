# One LAMMPS run as one MPI job across two pods, under Pod Security `restricted`.
apiVersion: simsize.dev/v1alpha1
kind: SimulationJob
metadata:
  name: melt-mpi
spec:
  ranks: {min: 2, max: 2, mode: Launcher}
  files:
    - path: /case/melt.in
      content: |
        units        lj
        lattice      fcc 0.8442
        region       cube block 0 20 0 20 0 20
        create_box   1 cube
        create_atoms 1 box
        mass         1 1.0
        velocity     all create 3.0 87287
        pair_style   lj/cut 2.5
        pair_coeff   1 1 1.0 1.0
        fix          1 all nve
        thermo       20
        run          100
  template:
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: sim
          # Built by ./dev. On another cluster, name an image that has `lmp`, Open MPI, `ssh` and `sshd`.
          image: localhost/lammps:dev
          # mpirun finds the hosts, their slots and the ssh settings in its environment.
          command: [mpirun, lmp, -in, /case/melt.in, -log, none]
          resources:
            requests: {cpu: 500m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
