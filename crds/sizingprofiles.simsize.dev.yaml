# Generated from src/api by `./dev generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
        description: >-
          What simsize has learnt about one simulator, and the bounds within which it
          sizes its runs.
        properties:
          spec:
            description: Bounds and methods for the runs of one simulator.
            properties:
              adopt:
                description: Learn from, and optionally size, pods that something else creates.
                nullable: true
                properties:
                  container:
                    description: "The container to size; pods without it are left alone. Default: the one named main, or else the first."
                    nullable: true
                    type: string
                  groupBy:
                    description: What tells one kind of task from another. Kinds are learnt apart.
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
                    description: "Recommend (default): learn, and show what Apply would save. Apply: also size new pods, and resize running ones."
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
                          description: >-
                            The word before it on the command line, such as --size (for --size 20 or
                            --size=20), or its index in args.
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
                        rule: "[has(self.env), has(self.arg), has(self.label), has(self.annotation)].exists_one(given, given)"
                    maxItems: 50
                    nullable: true
                    type: array
                  selector:
                    description: The pods of this namespace to adopt, by their own labels.
                    properties:
                      matchExpressions:
                        description: >-
                          matchExpressions is a list of label selector requirements. The requirements are
                          ANDed.
                        items:
                          description: >-
                            A label selector requirement is a selector that contains values, a key, and an
                            operator that relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector applies to.
                              type: string
                            operator:
                              description: >-
                                operator represents a key's relationship to a set of values. Valid operators
                                are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: >-
                                values is an array of string values. If the operator is In or NotIn, the values
                                array must be non-empty. If the operator is Exists or DoesNotExist, the values
                                array must be empty. This array is replaced during a strategic merge patch.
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
                        description: >-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the
                          matchLabels map is equivalent to an element of matchExpressions, whose key field is
                          "key", the operator is "In", and the values array contains only "value". The
                          requirements are ANDed.
                        type: object
                    type: object
                required:
                - selector
                type: object
                x-kubernetes-validations:
                - message: selector must not be empty
                  rule: >-
                    (has(self.selector.matchLabels) && size(self.selector.matchLabels) > 0) ||
                    (has(self.selector.matchExpressions) && size(self.selector.matchExpressions) > 0)
              cpu:
                description: Bounds on a pod's CPU request.
                nullable: true
                properties:
                  max:
                    description: "The most. Default: what the largest eligible node, the LimitRange and the quota allow."
                    maxLength: 32
                    nullable: true
                    pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
                  min:
                    description: "The least, such as 100m. Default: 10m."
                    maxLength: 32
                    nullable: true
                    pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: "!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max))) <= 0"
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
                    description: "How peaks are predicted. Default: Auto."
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
                    description: "The least that a pod gets. Default: 16Mi."
                    maxLength: 32
                    nullable: true
                    pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
                  oomRiskPercent:
                    description: "The share of runs that may be killed for memory and retried. Less costs more memory. Default: 2."
                    format: double
                    maximum: 50.0
                    minimum: 0.01
                    nullable: true
                    type: number
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: "!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max))) <= 0"
              runtime:
                description: How runtime is predicted.
                nullable: true
                properties:
                  method:
                    description: "Default: Auto."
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
                    description: >-
                      What mode Apply would have saved, knowing only what was known when each pod
                      appeared.
                    format: int32
                    type: integer
                  attempts:
                    default: 0
                    description: The attempts behind these figures.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  managedSavedPercent:
                    default: 0
                    description: >-
                      What it would have saved with limits Managed, less the retries that this would
                      have caused.
                    format: int32
                    type: integer
                  requestedGiBHours:
                    default: 0.0
                    description: What their owners asked for.
                    format: double
                    type: number
                  savedPercent:
                    default: 0
                    description: How much less than requested they really held.
                    format: int32
                    type: integer
                  usedGiBHours:
                    default: 0.0
                    description: The peaks of those that succeeded and were measured.
                    format: double
                    type: number
                type: object
              attempts:
                default: 0
                description: The attempts on record.
                format: uint32
                minimum: 0.0
                type: integer
              conditions:
                description: |-
                  Ready: the spec is valid and the whole history can be read. With adopt, also Measuring and, in mode Apply,
                  Applying.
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
              measured:
                default: 0
                description: The successful runs whose peak memory is known.
                format: uint32
                minimum: 0.0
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
                minimum: 0.0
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
