# Generated from src/api by `./dev generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: simulationjobs.simsize.dev
spec:
  group: simsize.dev
  names:
    categories:
    - simsize
    kind: SimulationJob
    plural: simulationjobs
    shortNames:
    - sj
    singular: simulationjob
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.runs.total
      name: Runs
      type: integer
    - jsonPath: .status.runs.active
      name: Active
      type: integer
    - jsonPath: .status.runs.succeeded
      name: Succeeded
      type: integer
    - jsonPath: .status.runs.failed
      name: Failed
      type: integer
    - jsonPath: .status.memory.savedPercent
      name: Saved%
      type: integer
    - jsonPath: .status.finish.expected
      name: Finish
      type: string
    - jsonPath: .status.conditions[?(@.type=="Blocked")].message
      name: Blocked
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A sweep of simulation runs, each sized from its parameters.
        properties:
          spec:
            description: What to run, and within which bounds.
            properties:
              container:
                description: "The container to size. Default: the first."
                nullable: true
                type: string
              cpu:
                description: "Whole cores a pod to choose from. Absent: the template's CPU, trimmed to measured use."
                nullable: true
                properties:
                  max:
                    description: The most.
                    format: uint32
                    maximum: 2000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  min:
                    description: "The least. Default: 1."
                    format: uint32
                    maximum: 2000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: "!has(self.min) || !has(self.max) || self.min <= self.max"
              deadline:
                description: "When the sweep should end, counted from its creation, such as 2h. A planning target: it kills nothing."
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              files:
                description: Read-only files for every container of a run, 200 KiB in all.
                items:
                  description: A file that a run can read.
                  properties:
                    content:
                      description: Its text, in which $(name) stands for a variable's value and $$ for one $.
                      type: string
                    path:
                      description: "Where it appears: an absolute path."
                      pattern: ^/.*[^/]$
                      type: string
                  required:
                  - content
                  - path
                  type: object
                type: array
              goal:
                description: |-
                  What cores and ranks are chosen for. Efficient (default): the fastest that keeps 70% parallel efficiency.
                  Fastest: the shortest runtime. Cheapest: the fewest core-seconds.
                enum:
                - Efficient
                - Fastest
                - Cheapest
                - null
                nullable: true
                type: string
              jobMetadata:
                description: Labels and annotations for each attempt's Job, such as a Kueue queue name.
                nullable: true
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations to add.
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels to add.
                    type: object
                type: object
              launcher:
                description: "False runs the command without simsize's launcher, so that only Prometheus measures it. Default: true."
                nullable: true
                type: boolean
              maxFailedRuns:
                description: "Start nothing new once more runs than this have failed. Default: no limit."
                format: uint32
                maximum: 100000.0
                minimum: 0.0
                nullable: true
                type: integer
              parallelism:
                description: "Runs at once: max (default 10), or with a deadline the fewest from min up that meet it."
                nullable: true
                properties:
                  max:
                    description: The most.
                    format: uint32
                    maximum: 2000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  min:
                    description: "The least. Default: 1."
                    format: uint32
                    maximum: 2000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: "!has(self.min) || !has(self.max) || self.min <= self.max"
              profile:
                description: |-
                  The SizingProfile that learns from these runs. It is created when missing, and outlives the job.
                  Default: the job's name.
                maxLength: 63
                nullable: true
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              ranks:
                description: "Pods a run to choose from. Absent: one."
                nullable: true
                properties:
                  max:
                    description: "The most pods. Default: min."
                    format: uint32
                    maximum: 1000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  min:
                    description: "The fewest pods. Default: 1."
                    format: uint32
                    maximum: 1000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                  mode:
                    description: |-
                      Launcher (default): rank 0 runs the command, which reaches the others over ssh, as mpirun does.
                      Peers: every rank runs the command.
                    enum:
                    - Launcher
                    - Peers
                    - null
                    nullable: true
                    type: string
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: "!has(self.min) || !has(self.max) || self.min <= self.max"
              retries:
                description: "Further attempts after an ordinary failure. OOM kills and disruptions do not count. Default: 2."
                format: uint32
                maximum: 1000.0
                minimum: 0.0
                nullable: true
                type: integer
              runTimeout:
                description: "How long an attempt may run before it fails. Default: no limit."
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              startTimeout:
                description: "How long a run may take to start whole before it lets go and queues again. Default: 10m."
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              suspend:
                description: Start nothing new; running runs finish.
                nullable: true
                type: boolean
              sweep:
                description: "The runs and their parameters. It cannot be changed. Absent: one run."
                nullable: true
                properties:
                  configMap:
                    description: >-
                      One run for each row of a CSV file, whose header names the parameters. It is
                      read once.
                    nullable: true
                    properties:
                      key:
                        description: The key that holds the file.
                        type: string
                      name:
                        description: The ConfigMap's name.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  grid:
                    description: >-
                      One run for each combination of these parameters' values. The last changes
                      fastest.
                    items:
                      description: One parameter of a grid. Give either `values` or `range`.
                      properties:
                        name:
                          description: >-
                            The environment variable that holds the value. Quote "n" and "y", which YAML
                            reads as booleans.
                          x-kubernetes-preserve-unknown-fields: true
                        range:
                          description: Evenly spaced numbers.
                          nullable: true
                          properties:
                            from:
                              description: The first value.
                              format: double
                              type: number
                            step:
                              description: "The distance between values; negative to count down. Default: 1."
                              format: double
                              nullable: true
                              type: number
                            to:
                              description: The last value, if a step lands on it.
                              format: double
                              type: number
                          required:
                          - from
                          - to
                          type: object
                        values:
                          description: Numbers or text. Quote a number to keep its spelling.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          maxItems: 100000
                          minItems: 1
                          nullable: true
                          type: array
                      required:
                      - name
                      type: object
                    minItems: 1
                    nullable: true
                    type: array
                  ignore:
                    description: Parameters that are passed to the run, but neither learnt from nor stored.
                    items:
                      type: string
                    type: array
                  list:
                    description: One run for each entry, which maps parameter names to values.
                    items:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      type: object
                    maxItems: 100000
                    minItems: 1
                    nullable: true
                    type: array
                  repeats:
                    description: "How many times to run each, with different seeds. Default: 1."
                    format: uint32
                    maximum: 100000.0
                    minimum: 1.0
                    nullable: true
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: a sweep cannot be changed; create another SimulationJob
                  rule: self == oldSelf
              template:
                description: |-
                  An ordinary pod template; its resources are the first guess. Each parameter is an environment variable,
                  so $(name) stands for its value. A change applies to the runs not yet started.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - template
            type: object
            x-kubernetes-validations:
            - message: a sweep cannot be added or removed
              rule: has(self.sweep) == has(oldSelf.sweep)
            - message: profile cannot be changed
              rule: "has(self.profile) ? has(oldSelf.profile) && self.profile == oldSelf.profile : !has(oldSelf.profile)"
          status:
            description: How far the sweep has come.
            nullable: true
            properties:
              conditions:
                description: Ready, Blocked, Complete, Failed, Measuring and, with a deadline, OnSchedule.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
              failures:
                description: Why the latest few failed runs failed.
                items:
                  type: string
                type: array
              finish:
                description: When the last run should end, once runtimes can be predicted.
                nullable: true
                properties:
                  earliest:
                    description: The start of the 95% range.
                    format: date-time
                    type: string
                  expected:
                    description: The likeliest time.
                    format: date-time
                    type: string
                  latest:
                    description: The end of the 95% range.
                    format: date-time
                    type: string
                required:
                - earliest
                - expected
                - latest
                type: object
              memory:
                description: The memory of the attempts that have ended.
                nullable: true
                properties:
                  heldGiBHours:
                    description: What the pods were given, attempts killed for memory included.
                    format: double
                    type: number
                  savedPercent:
                    description: >-
                      How much less was held than the template's request; negative when the template
                      was too small.
                    format: int32
                    type: integer
                  templateGiBHours:
                    description: What the template's request would have held, had it never been too small.
                    format: double
                    type: number
                  usedGiBHours:
                    description: The peaks of the runs that succeeded and were measured.
                    format: double
                    type: number
                required:
                - heldGiBHours
                - savedPercent
                - templateGiBHours
                - usedGiBHours
                type: object
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                nullable: true
                type: integer
              parallelism:
                description: How many runs may go at once now.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              phase:
                default: Pending
                description: Pending, Running, Suspended, Succeeded or Failed.
                enum:
                - Pending
                - Running
                - Suspended
                - Succeeded
                - Failed
                type: string
              runs:
                default:
                  active: 0
                  failed: 0
                  oomKills: 0
                  succeeded: 0
                  total: 0
                  unmeasured: 0
                description: The runs, by state.
                properties:
                  active:
                    default: 0
                    description: Runs that are starting or running.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  failed:
                    default: 0
                    description: Runs that have no attempts left.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  oomKills:
                    default: 0
                    description: Attempts that were killed for memory.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  succeeded:
                    default: 0
                    description: Runs that ran to their end.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  total:
                    default: 0
                    description: All runs of the sweep.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  unmeasured:
                    default: 0
                    description: Succeeded runs whose peak memory is not known.
                    format: uint32
                    minimum: 0.0
                    type: integer
                type: object
            type: object
        required:
        - spec
        title: SimulationJob
        type: object
        x-kubernetes-validations:
        - message: the name labels pods, so it can have at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
