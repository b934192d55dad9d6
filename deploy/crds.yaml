# Rendered from charts/simsize by ./dev generate.
---
# Source: simsize/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: capacityplans.simsize.dev
spec:
  group: simsize.dev
  names:
    categories:
    - simsize
    kind: CapacityPlan
    plural: capacityplans
    shortNames:
    - plan
    singular: capacityplan
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.runs
      name: Runs
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Groups a namespace's runs, forecasts each group's pods, and can
          keep room warm for them.
        properties:
          spec:
            description: Which runs to plan for, and how much to keep warm.
            properties:
              horizon:
                description: 'How far ahead to plan, from 10s to 1d. The plan is made
                  again ten times in that time. Default: 30m.'
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              maxGroups:
                description: 'The most groups. Default: 3.'
                format: uint
                maximum: 10
                minimum: 1
                nullable: true
                type: integer
              method:
                description: Auto (default), the pools' forecaster alone, or the Conv+LSTM
                  network with this trainer.
                enum:
                - Pelicans
                - GradientDescent
                - Adam
                - PelicansThenAdam
                - Pools
                - Auto
                nullable: true
                type: string
              profiles:
                description: 'The SizingProfiles whose runs count. Default: all in
                  the namespace.'
                items:
                  type: string
                maxItems: 100
                type: array
              warm:
                description: 'Hold room for the coming pods with placeholders that
                  any run displaces. Absent: report only.'
                nullable: true
                properties:
                  limits:
                    description: The most that all of them may ask for together.
                    minProperties: 1
                    properties:
                      cpu:
                        description: Cores.
                        maxLength: 32
                        nullable: true
                        pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      memory:
                        description: Memory.
                        maxLength: 32
                        nullable: true
                        pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: The labels of the nodes that runs use.
                    type: object
                  priorityClassName:
                    description: A PriorityClass whose value is below zero, such as
                      the chart's simsize-placeholder.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  tolerations:
                    description: For the taints of those nodes.
                    items:
                      description: The pod this Toleration is attached to tolerates
                        any taint that matches the triple <key,value,effect> using
                        the matching operator <operator>.
                      properties:
                        effect:
                          description: Effect indicates the taint effect to match.
                            Empty means match all taint effects. When specified, allowed
                            values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: Key is the taint key that the toleration applies
                            to. Empty means match all taint keys. If the key is empty,
                            operator must be Exists; this combination means to match
                            all values and all keys.
                          type: string
                        operator:
                          description: Operator represents a key's relationship to
                            the value. Valid operators are Exists, Equal, Lt, and
                            Gt. Defaults to Equal. Exists is equivalent to wildcard
                            for value, so that a pod can tolerate all taints of a
                            particular category. Lt and Gt perform numeric comparisons
                            (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: TolerationSeconds represents the period of
                            time the toleration (which must be of effect NoExecute,
                            otherwise this field is ignored) tolerates the taint.
                            By default, it is not set, which means tolerate the taint
                            forever (do not evict). Zero and negative values will
                            be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: Value is the taint value the toleration matches
                            to. If the operator is Exists, the value should be empty,
                            otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                required:
                - limits
                - priorityClassName
                type: object
            type: object
          status:
            description: The groups, and what is expected of them.
            nullable: true
            properties:
              conditions:
                description: 'Ready: there are enough runs to group, and any placeholders
                  are as planned.'
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another. This should be when
                        the underlying condition changed.  If that is not known, then
                        using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating
                        details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation
                        that the condition was set based upon. For instance, if .metadata.generation
                        is currently 12, but the .status.conditions[x].observedGeneration
                        is 9, the condition is out of date with respect to the current
                        state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition. Producers
                        of specific condition types may define expected values and
                        meanings for this field, and whether the values are considered
                        a guaranteed API. The value should be a CamelCase string.
                        This field may not be empty.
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
              groups:
                description: The commonest first.
                items:
                  description: Runs that are alike.
                  properties:
                    cpu:
                      default: ""
                      description: The cores that hold most of its pods, or those
                        that are expected if that is more.
                      type: string
                    expectedPods:
                      default: 0
                      description: The most pods at once within the horizon, those
                        of queued runs included.
                      format: uint32
                      minimum: 0
                      type: integer
                    length:
                      default: ""
                      description: The median length of its runs.
                      type: string
                    memory:
                      default: ""
                      description: The memory that holds most of its pods.
                      type: string
                    method:
                      default: ""
                      description: 'Whose forecast is in use: ConvLstm or Pools.'
                      type: string
                    name:
                      default: ""
                      description: It stays with the group as runs are grouped again.
                      type: string
                    nodeShape:
                      description: The common node shape that its pods fill best.
                      nullable: true
                      type: string
                    sharePercent:
                      default: 0
                      description: Its share of all runs.
                      format: uint32
                      minimum: 0
                      type: integer
                    warmPods:
                      default: 0
                      description: 'The placeholders: the expected pods that do not
                        exist yet, within the limits.'
                      format: uint32
                      minimum: 0
                      type: integer
                  type: object
                type: array
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                nullable: true
                type: integer
              runs:
                default: 0
                description: The runs that were grouped.
                format: uint32
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        title: CapacityPlan
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: simsize/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: loadpolicies.simsize.dev
spec:
  group: simsize.dev
  names:
    categories:
    - simsize
    kind: LoadPolicy
    plural: loadpolicies
    shortNames:
    - lp
    singular: loadpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.weighedNodes
      name: Nodes
      type: integer
    - jsonPath: .status.predictor
      name: Predictor
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Scores and predicts the load of nodes, and can steer new runs
          toward those with room.
        properties:
          spec:
            description: Which nodes to weigh, and how.
            properties:
              interval:
                description: 'The time between rounds, from 1s to 1h. Weights older
                  than three of them are not used. Default: 30s.'
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              judgements:
                description: What matters more than what. A pair that an expert does
                  not judge is as in the load paper.
                items:
                  description: 'One expert''s view of one pair: Performance and Time,
                    or two indexes under one of them.'
                  properties:
                    expert:
                      default: ""
                      description: Whose view it is. Experts count equally.
                      maxLength: 63
                      type: string
                    less:
                      description: What matters less.
                      enum:
                      - Performance
                      - Time
                      - Cpu
                      - Memory
                      - Processes
                      - DiskIo
                      - Bandwidth
                      - NetworkIo
                      - ResponseTime
                      - FailureTime
                      - LinkFailures
                      - NetworkDelay
                      type: string
                    more:
                      description: What matters more.
                      enum:
                      - Performance
                      - Time
                      - Cpu
                      - Memory
                      - Processes
                      - DiskIo
                      - Bandwidth
                      - NetworkIo
                      - ResponseTime
                      - FailureTime
                      - LinkFailures
                      - NetworkDelay
                      type: string
                    times:
                      description: How many times more.
                      format: double
                      maximum: 9
                      minimum: 1
                      type: number
                  required:
                  - less
                  - more
                  - times
                  type: object
                maxItems: 200
                type: array
              method:
                description: |-
                  Auto (default): the RBF networks while they beat "same as now", and weights by spare capacity.
                  Paper: the networks always, and weights by each node's share of all load.
                enum:
                - Auto
                - Paper
                - null
                nullable: true
                type: string
              mode:
                description: 'Recommend (default): only report. Apply: give each new
                  run of a SimulationJob a preferred node.'
                enum:
                - Recommend
                - Apply
                - null
                nullable: true
                type: string
              nodeSelector:
                description: 'The nodes to weigh. Default: all.'
                nullable: true
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: A label selector requirement is a selector that
                        contains values, a key, and an operator that relates the key
                        and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: operator represents a key's relationship to
                            a set of values. Valid operators are In, NotIn, Exists
                            and DoesNotExist.
                          type: string
                        values:
                          description: values is an array of string values. If the
                            operator is In or NotIn, the values array must be non-empty.
                            If the operator is Exists or DoesNotExist, the values
                            array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: matchLabels is a map of {key,value} pairs. A single
                      {key,value} in the matchLabels map is equivalent to an element
                      of matchExpressions, whose key field is "key", the operator
                      is "In", and the values array contains only "value". The requirements
                      are ANDed.
                    type: object
                type: object
            type: object
          status:
            description: The latest round.
            nullable: true
            properties:
              conditions:
                description: 'Ready: the judgements are consistent, and the nodes
                  have been weighed.'
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another. This should be when
                        the underlying condition changed.  If that is not known, then
                        using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating
                        details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation
                        that the condition was set based upon. For instance, if .metadata.generation
                        is currently 12, but the .status.conditions[x].observedGeneration
                        is 9, the condition is out of date with respect to the current
                        state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition. Producers
                        of specific condition types may define expected values and
                        meanings for this field, and whether the values are considered
                        a guaranteed API. The value should be a CamelCase string.
                        This field may not be empty.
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
              missingIndexes:
                description: The indexes that Prometheus lacks for most nodes. The
                  others share their weight.
                items:
                  type: string
                type: array
              nodes:
                description: Up to 50 of those nodes, the most loaded first.
                items:
                  description: One node in one round.
                  properties:
                    loadPercent:
                      description: Its score now.
                      format: uint32
                      minimum: 0
                      type: integer
                    name:
                      description: The node's name.
                      type: string
                    predictedPercent:
                      description: Its score in the next round.
                      format: uint32
                      minimum: 0
                      type: integer
                    weight:
                      description: Its share of new runs is in proportion to this.
                      format: uint32
                      minimum: 0
                      type: integer
                  required:
                  - loadPercent
                  - name
                  - predictedPercent
                  - weight
                  type: object
                type: array
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                nullable: true
                type: integer
              predictor:
                description: 'What predicts the load now: Rbf or SameAsNow.'
                nullable: true
                type: string
              weighedNodes:
                default: 0
                description: The selected nodes that take pods and have metrics.
                format: uint32
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        title: LoadPolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: simsize/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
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
        description: A chunk of a SizingProfile's finished attempts, tied to it by
          the label simsize.dev/profile.
        properties:
          spec:
            description: Finished attempts. Read them with `simsize history export`;
              do not edit them.
            properties:
              format:
                description: The version of the records' format. A chunk of an unknown
                  version is left untouched.
                format: uint32
                maximum: 1000
                minimum: 1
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
---
# Source: simsize/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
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
                description: 'The container to size. Default: the first.'
                nullable: true
                type: string
              cpu:
                description: 'Whole cores a pod to choose from. Absent: the template''s
                  CPU, trimmed to measured use.'
                nullable: true
                properties:
                  max:
                    description: The most.
                    format: uint32
                    maximum: 2000
                    minimum: 1
                    nullable: true
                    type: integer
                  min:
                    description: 'The least. Default: 1.'
                    format: uint32
                    maximum: 2000
                    minimum: 1
                    nullable: true
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
              deadline:
                description: 'When the sweep should end, counted from its creation,
                  such as 2h. A planning target: it kills nothing.'
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              files:
                description: Read-only files for every container of a run, 200 KiB
                  in all.
                items:
                  description: A file that a run can read.
                  properties:
                    content:
                      description: Its text, in which $(name) stands for a variable's
                        value and $$ for one $.
                      type: string
                    path:
                      description: 'Where it appears: an absolute path.'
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
                description: Labels and annotations for each attempt's Job, such as
                  a Kueue queue name.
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
                description: 'False runs the command without simsize''s launcher,
                  so that only Prometheus measures it. Default: true.'
                nullable: true
                type: boolean
              maxFailedRuns:
                description: 'Start nothing new once more runs than this have failed.
                  Default: no limit.'
                format: uint32
                maximum: 100000
                minimum: 0
                nullable: true
                type: integer
              parallelism:
                description: 'Runs at once: max (default 10), or with a deadline the
                  fewest from min up that meet it.'
                nullable: true
                properties:
                  max:
                    description: The most.
                    format: uint32
                    maximum: 2000
                    minimum: 1
                    nullable: true
                    type: integer
                  min:
                    description: 'The least. Default: 1.'
                    format: uint32
                    maximum: 2000
                    minimum: 1
                    nullable: true
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
              profile:
                description: |-
                  The SizingProfile that learns from these runs. It is created when missing, and outlives the job.
                  Default: the job's name.
                maxLength: 63
                nullable: true
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
              ranks:
                description: 'Pods a run to choose from. Absent: one.'
                nullable: true
                properties:
                  max:
                    description: 'The most pods. Default: min.'
                    format: uint32
                    maximum: 1000
                    minimum: 1
                    nullable: true
                    type: integer
                  min:
                    description: 'The fewest pods. Default: 1.'
                    format: uint32
                    maximum: 1000
                    minimum: 1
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
                  rule: '!has(self.min) || !has(self.max) || self.min <= self.max'
              retries:
                description: 'Further attempts after an ordinary failure. OOM kills
                  and disruptions do not count. Default: 2.'
                format: uint32
                maximum: 1000
                minimum: 0
                nullable: true
                type: integer
              runTimeout:
                description: 'How long an attempt may run before it fails. Default:
                  no limit.'
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              startTimeout:
                description: 'How long a run may take to start whole before it lets
                  go and queues again. Default: 10m.'
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              suspend:
                description: Start nothing new; running runs finish.
                nullable: true
                type: boolean
              sweep:
                description: 'The runs and their parameters. It cannot be changed.
                  Absent: one run.'
                nullable: true
                properties:
                  configMap:
                    description: One run for each row of a CSV file, whose header
                      names the parameters. It is read once.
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
                    description: One run for each combination of these parameters'
                      values. The last changes fastest.
                    items:
                      description: One parameter of a grid. Give either `values` or
                        `range`.
                      properties:
                        name:
                          description: The environment variable that holds the value.
                            Quote "n" and "y", which YAML reads as booleans.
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
                              description: 'The distance between values; negative
                                to count down. Default: 1.'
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
                          description: Numbers or text. Quote a number to keep its
                            spelling.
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
                    description: Parameters that are passed to the run, but neither
                      learnt from nor stored.
                    items:
                      type: string
                    type: array
                  list:
                    description: One run for each entry, which maps parameter names
                      to values.
                    items:
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                      type: object
                    maxItems: 100000
                    minItems: 1
                    nullable: true
                    type: array
                  repeats:
                    description: 'How many times to run each, with different seeds.
                      Default: 1.'
                    format: uint32
                    maximum: 100000
                    minimum: 1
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
              rule: 'has(self.profile) ? has(oldSelf.profile) && self.profile == oldSelf.profile
                : !has(oldSelf.profile)'
          status:
            description: How far the sweep has come.
            nullable: true
            properties:
              conditions:
                description: Ready, Blocked, Complete, Failed, Measuring and, with
                  a deadline, OnSchedule.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another. This should be when
                        the underlying condition changed.  If that is not known, then
                        using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating
                        details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation
                        that the condition was set based upon. For instance, if .metadata.generation
                        is currently 12, but the .status.conditions[x].observedGeneration
                        is 9, the condition is out of date with respect to the current
                        state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition. Producers
                        of specific condition types may define expected values and
                        meanings for this field, and whether the values are considered
                        a guaranteed API. The value should be a CamelCase string.
                        This field may not be empty.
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
                    description: What the pods were given, attempts killed for memory
                      included.
                    format: double
                    type: number
                  savedPercent:
                    description: How much less was held than the template's request;
                      negative when the template was too small.
                    format: int32
                    type: integer
                  templateGiBHours:
                    description: What the template's request would have held, had
                      it never been too small.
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
                minimum: 0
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
                    minimum: 0
                    type: integer
                  failed:
                    default: 0
                    description: Runs that have no attempts left.
                    format: uint32
                    minimum: 0
                    type: integer
                  oomKills:
                    default: 0
                    description: Attempts that were killed for memory.
                    format: uint32
                    minimum: 0
                    type: integer
                  succeeded:
                    default: 0
                    description: Runs that ran to their end.
                    format: uint32
                    minimum: 0
                    type: integer
                  total:
                    default: 0
                    description: All runs of the sweep.
                    format: uint32
                    minimum: 0
                    type: integer
                  unmeasured:
                    default: 0
                    description: Succeeded runs whose peak memory is not known.
                    format: uint32
                    minimum: 0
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
---
# Source: simsize/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: simulationpools.simsize.dev
spec:
  group: simsize.dev
  names:
    categories:
    - simsize
    kind: SimulationPool
    plural: simulationpools
    shortNames:
    - pool
    singular: simulationpool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.targetRef.name
      name: Target
      type: string
    - jsonPath: .status.demand
      name: Demand
      type: number
    - jsonPath: .status.forecast
      name: Forecast
      type: number
    - jsonPath: .status.desiredReplicas
      name: Desired
      type: integer
    - jsonPath: .status.readyReplicas
      name: Available
      type: integer
    - jsonPath: .status.method
      name: Method
      type: string
    - jsonPath: .status.errorPercent
      name: Error%
      type: number
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Scales a set of workers ahead of their demand, in replicas and
          in size.
        properties:
          spec:
            description: What to scale, and by which demand.
            properties:
              demand:
                description: 'What to scale by. Absent: the pods'' CPU use, in cores.'
                nullable: true
                properties:
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels that those series must have.
                    maxProperties: 20
                    type: object
                  metric:
                    description: |-
                      A Prometheus gauge of the tasks that are waiting or running. Its series in this namespace are added up.
                      Absent: the pods' CPU use, in cores.
                    maxLength: 200
                    nullable: true
                    pattern: ^[a-zA-Z_:][a-zA-Z0-9_:]*$
                    type: string
                  perReplica:
                    description: 'The demand that one replica serves. Default, for
                      CPU: 80% of the request in the pods'' template.'
                    format: double
                    minimum: 0.001
                    nullable: true
                    type: number
                type: object
                x-kubernetes-validations:
                - message: metric needs perReplica
                  rule: '!has(self.metric) || has(self.perReplica)'
                - message: labels need a metric
                  rule: has(self.metric) || !has(self.labels)
              interval:
                description: 'How often to decide, from 1s to 1h. A replica goes after
                  ten intervals without need of it. Default: 30s.'
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              latencyClass:
                description: |-
                  Demand may pass what was provided for 5% of the time for Batch (default), 2% for Interactive,
                  1% for RealTime and 0.5% for Critical.
                enum:
                - Batch
                - Interactive
                - RealTime
                - Critical
                nullable: true
                type: string
              leadTime:
                description: 'How long a new replica takes to be of use, up to a day.
                  Default: the start-up time observed.'
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              method:
                description: 'How demand is forecast. Default: Auto.'
                enum:
                - Latest
                - NaiveBayes
                - Hmm
                - Bp
                - Vlbp
                - Rvlbpnn
                - PeriodicRvlbpnn
                - Seasonal
                - Linear
                - Boosted
                - Auto
                nullable: true
                type: string
              mode:
                description: 'Apply (default): scale the target. Recommend: only publish
                  the forecast and replicas, for HPA or KEDA.'
                enum:
                - Recommend
                - Apply
                - null
                nullable: true
                type: string
              replicas:
                description: Bounds on its replicas.
                properties:
                  max:
                    description: The most.
                    format: uint32
                    maximum: 100000
                    minimum: 1
                    type: integer
                  min:
                    description: 'The fewest. Default: 1.'
                    format: uint32
                    minimum: 0
                    nullable: true
                    type: integer
                required:
                - max
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: '!has(self.min) || self.min <= self.max'
              resources:
                description: 'Also set the pods'' requests from their use, within
                  these bounds. Absent: replicas only.'
                nullable: true
                properties:
                  container:
                    description: 'The container to size. Default: the first.'
                    maxLength: 63
                    nullable: true
                    type: string
                  cpu:
                    description: Bounds on the CPU request.
                    nullable: true
                    properties:
                      max:
                        description: 'The most. Default: what the largest eligible
                          node, the LimitRange and the quota allow.'
                        maxLength: 32
                        nullable: true
                        pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      min:
                        description: The least.
                        maxLength: 32
                        nullable: true
                        pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: min is above max
                      rule: '!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max)))
                        <= 0'
                  memory:
                    description: Bounds on the memory request.
                    nullable: true
                    properties:
                      max:
                        description: 'The most. Default: what the largest eligible
                          node, the LimitRange and the quota allow.'
                        maxLength: 32
                        nullable: true
                        pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                      min:
                        description: The least.
                        maxLength: 32
                        nullable: true
                        pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                        x-kubernetes-int-or-string: true
                    type: object
                    x-kubernetes-validations:
                    - message: min is above max
                      rule: '!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max)))
                        <= 0'
                type: object
                x-kubernetes-validations:
                - message: give cpu, memory or both
                  rule: has(self.cpu) || has(self.memory)
              targetRef:
                description: 'The object to scale, in this namespace: anything that
                  has /scale.'
                properties:
                  apiVersion:
                    description: Such as apps/v1.
                    maxLength: 300
                    pattern: ^([a-z0-9][-a-z0-9.]*/)?[a-z0-9]+$
                    type: string
                  kind:
                    description: Such as Deployment.
                    maxLength: 63
                    minLength: 1
                    type: string
                  name:
                    description: Its name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - apiVersion
                - kind
                - name
                type: object
            required:
            - replicas
            - targetRef
            type: object
            x-kubernetes-validations:
            - message: 'min: 0 needs demand.metric, as no pods use no CPU'
              rule: '!has(self.replicas.min) || self.replicas.min > 0 || (has(self.demand)
                && has(self.demand.metric))'
          status:
            description: What the pool sees, expects and asks for.
            nullable: true
            properties:
              conditions:
                description: 'Ready: the target can be scaled. Measuring: demand is
                  known. Blocked: it needs more than replicas.max.'
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another. This should be when
                        the underlying condition changed.  If that is not known, then
                        using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating
                        details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation
                        that the condition was set based upon. For instance, if .metadata.generation
                        is currently 12, but the .status.conditions[x].observedGeneration
                        is 9, the condition is out of date with respect to the current
                        state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition. Producers
                        of specific condition types may define expected values and
                        meanings for this field, and whether the values are considered
                        a guaranteed API. The value should be a CamelCase string.
                        This field may not be empty.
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
              demand:
                description: The demand now. Absent while it cannot be measured.
                format: double
                nullable: true
                type: number
              desiredReplicas:
                description: The replicas that this calls for.
                format: uint32
                minimum: 0
                nullable: true
                type: integer
              errorPercent:
                description: The mean error of the last 100 forecasts, in percent
                  of demand.
                format: double
                nullable: true
                type: number
              forecast:
                description: The demand expected once a new replica would be ready.
                format: double
                nullable: true
                type: number
              leadTime:
                description: The lead time in use.
                nullable: true
                type: string
              method:
                description: 'The method in use: for Auto, the one that has most weight.'
                nullable: true
                type: string
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                nullable: true
                type: integer
              readyReplicas:
                description: The target's pods that are ready.
                format: uint32
                minimum: 0
                nullable: true
                type: integer
              requests:
                description: The requests that the pods' use calls for, before any
                  bound.
                nullable: true
                properties:
                  cpuMillis:
                    description: Thousandths of a core.
                    format: uint32
                    minimum: 0
                    type: integer
                  memoryMiB:
                    description: Memory, in MiB.
                    format: uint32
                    minimum: 0
                    type: integer
                required:
                - cpuMillis
                - memoryMiB
                type: object
              selector:
                description: The label selector of the target's pods.
                nullable: true
                type: string
              upper:
                description: The most demand that is provided for until then, with
                  the latency class's headroom.
                format: double
                nullable: true
                type: number
            type: object
        required:
        - spec
        title: SimulationPool
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: simsize/templates/crds.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    helm.sh/resource-policy: keep
  name: sizingprofiles.simsize.dev
spec:
  group: simsize.dev
  names:
    categories:
    - simsize
    kind: SizingProfile
    plural: sizingprofiles
    shortNames:
    - sp
    singular: sizingprofile
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.attempts
      name: Attempts
      type: integer
    - jsonPath: .status.measured
      name: Measured
      type: integer
    - jsonPath: .status.oomKills
      name: OOM kills
      type: integer
    - jsonPath: .status.memoryErrorPercent
      name: Memory error%
      type: number
    - jsonPath: .status.runtimeErrorPercent
      name: Runtime error%
      type: number
    - jsonPath: .status.adopted.applySavedPercent
      name: Apply saves%
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What simsize has learnt about one simulator, and the bounds within
          which it sizes its runs.
        properties:
          spec:
            description: Bounds and methods for the runs of one simulator.
            properties:
              adopt:
                description: Learn from, and optionally size, pods that something
                  else creates.
                nullable: true
                properties:
                  container:
                    description: 'The container to size; pods without it are left
                      alone. Default: the one named main, or else the first.'
                    nullable: true
                    type: string
                  groupBy:
                    description: What tells one kind of task from another. Kinds are
                      learnt apart.
                    items:
                      description: A label or an annotation of the pod.
                      properties:
                        annotation:
                          description: An annotation's key.
                          nullable: true
                          type: string
                        label:
                          description: A label's key.
                          nullable: true
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: give either label or annotation
                        rule: has(self.label) != has(self.annotation)
                    maxItems: 10
                    type: array
                  limits:
                    description: |-
                      RaiseOnly (default): no limit is lowered or added, so no new OOM kill arises.
                      Managed: the memory limit is the request, and a wrong guess costs a retry.
                    enum:
                    - RaiseOnly
                    - Managed
                    - null
                    nullable: true
                    type: string
                  mode:
                    description: 'Recommend (default): learn, and show what Apply
                      would save. Apply: also size new pods, and resize running ones.'
                    enum:
                    - Recommend
                    - Apply
                    - null
                    nullable: true
                    type: string
                  parameters:
                    description: |-
                      Where to find the parameters. Absent: every number in the container's env and arguments, and the
                      completion index.
                    items:
                      description: Where one parameter is found.
                      properties:
                        annotation:
                          description: An annotation's key.
                          nullable: true
                          type: string
                        arg:
                          description: The word before it on the command line, such
                            as --size (for --size 20 or --size=20), or its index in
                            args.
                          nullable: true
                          x-kubernetes-int-or-string: true
                        env:
                          description: An environment variable with a literal value.
                          nullable: true
                          type: string
                        label:
                          description: A label's key.
                          nullable: true
                          type: string
                        name:
                          description: Its name in the history.
                          maxLength: 100
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: give one of env, arg, label and annotation
                        rule: '[has(self.env), has(self.arg), has(self.label), has(self.annotation)].exists_one(given,
                          given)'
                    maxItems: 50
                    nullable: true
                    type: array
                  selector:
                    description: The pods of this namespace to adopt, by their own
                      labels.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: A label selector requirement is a selector
                            that contains values, a key, and an operator that relates
                            the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: operator represents a key's relationship
                                to a set of values. Valid operators are In, NotIn,
                                Exists and DoesNotExist.
                              type: string
                            values:
                              description: values is an array of string values. If
                                the operator is In or NotIn, the values array must
                                be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced
                                during a strategic merge patch.
                              items:
                                type: string
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: matchLabels is a map of {key,value} pairs. A
                          single {key,value} in the matchLabels map is equivalent
                          to an element of matchExpressions, whose key field is "key",
                          the operator is "In", and the values array contains only
                          "value". The requirements are ANDed.
                        type: object
                    type: object
                required:
                - selector
                type: object
                x-kubernetes-validations:
                - message: selector must not be empty
                  rule: (has(self.selector.matchLabels) && size(self.selector.matchLabels)
                    > 0) || (has(self.selector.matchExpressions) && size(self.selector.matchExpressions)
                    > 0)
              cpu:
                description: Bounds on a pod's CPU request.
                nullable: true
                properties:
                  max:
                    description: 'The most. Default: what the largest eligible node,
                      the LimitRange and the quota allow.'
                    maxLength: 32
                    nullable: true
                    pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
                  min:
                    description: 'The least, such as 100m. Default: 10m.'
                    maxLength: 32
                    nullable: true
                    pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: '!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max)))
                    <= 0'
              memory:
                description: How memory is sized.
                nullable: true
                properties:
                  max:
                    description: |-
                      The most that a pod gets; a run that needs more fails.
                      Default: what the largest eligible node, the LimitRange and the quota allow.
                    maxLength: 32
                    nullable: true
                    pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
                  method:
                    description: 'How peaks are predicted. Default: Auto.'
                    enum:
                    - RandomForest
                    - Bpnn
                    - Gpr
                    - Bagging
                    - Reap
                    - Stack
                    - Auto
                    nullable: true
                    type: string
                  min:
                    description: 'The least that a pod gets. Default: 16Mi.'
                    maxLength: 32
                    nullable: true
                    pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
                  oomRiskPercent:
                    description: 'The share of runs that may be killed for memory
                      and retried. Less costs more memory. Default: 2.'
                    format: double
                    maximum: 50
                    minimum: 0.01
                    nullable: true
                    type: number
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: '!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max)))
                    <= 0'
              runtime:
                description: How runtime is predicted.
                nullable: true
                properties:
                  method:
                    description: 'Default: Auto.'
                    enum:
                    - Knn
                    - Svr
                    - Mlp
                    - NeuralNetwork
                    - Linear
                    - BayesianRidge
                    - DecisionTree
                    - ExtraTrees
                    - RandomForest
                    - Boosting
                    - Srpa
                    - Srpas
                    - Auto
                    nullable: true
                    type: string
                type: object
            type: object
          status:
            description: What the profile's history holds.
            nullable: true
            properties:
              adopted:
                description: What adopted pods held, and would have held.
                nullable: true
                properties:
                  applySavedPercent:
                    default: 0
                    description: What mode Apply would have saved, knowing only what
                      was known when each pod appeared.
                    format: int32
                    type: integer
                  attempts:
                    default: 0
                    description: The attempts behind these figures.
                    format: uint32
                    minimum: 0
                    type: integer
                  managedSavedPercent:
                    default: 0
                    description: What it would have saved with limits Managed, less
                      the retries that this would have caused.
                    format: int32
                    type: integer
                  requestedGiBHours:
                    default: 0
                    description: What their owners asked for.
                    format: double
                    type: number
                  savedPercent:
                    default: 0
                    description: How much less than requested they really held.
                    format: int32
                    type: integer
                  usedGiBHours:
                    default: 0
                    description: The peaks of those that succeeded and were measured.
                    format: double
                    type: number
                type: object
              attempts:
                default: 0
                description: The attempts on record.
                format: uint32
                minimum: 0
                type: integer
              conditions:
                description: |-
                  Ready: the spec is valid and the whole history can be read. With adopt, also Measuring and, in mode Apply,
                  Applying.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: lastTransitionTime is the last time the condition
                        transitioned from one status to another. This should be when
                        the underlying condition changed.  If that is not known, then
                        using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: message is a human readable message indicating
                        details about the transition. This may be an empty string.
                      type: string
                    observedGeneration:
                      description: observedGeneration represents the .metadata.generation
                        that the condition was set based upon. For instance, if .metadata.generation
                        is currently 12, but the .status.conditions[x].observedGeneration
                        is 9, the condition is out of date with respect to the current
                        state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: reason contains a programmatic identifier indicating
                        the reason for the condition's last transition. Producers
                        of specific condition types may define expected values and
                        meanings for this field, and whether the values are considered
                        a guaranteed API. The value should be a CamelCase string.
                        This field may not be empty.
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
              measured:
                default: 0
                description: The successful runs whose peak memory is known.
                format: uint32
                minimum: 0
                type: integer
              memoryErrorPercent:
                description: The mean relative error of the last 100 predicted peaks.
                format: double
                nullable: true
                type: number
              observedGeneration:
                description: The generation of the spec that this status describes.
                format: int64
                nullable: true
                type: integer
              oomKills:
                default: 0
                description: The attempts that were killed for memory.
                format: uint32
                minimum: 0
                type: integer
              runtimeErrorPercent:
                description: The mean relative error of the last 100 predicted runtimes.
                format: double
                nullable: true
                type: number
            type: object
        required:
        - spec
        title: SizingProfile
        type: object
        x-kubernetes-validations:
        - message: the name labels its history, so it can have at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
