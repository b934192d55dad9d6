# Generated from src/api by `./dev generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
        description: >-
          Scores and predicts the load of nodes, and can steer new runs toward those with
          room.
        properties:
          spec:
            description: Which nodes to weigh, and how.
            properties:
              interval:
                description: "The time between rounds, from 1s to 1h. Weights older than three of them are not used. Default: 30s."
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              judgements:
                description: >-
                  What matters more than what. A pair that an expert does not judge is as in the
                  load paper.
                items:
                  description: "One expert's view of one pair: Performance and Time, or two indexes under one of them."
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
                      maximum: 9.0
                      minimum: 1.0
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
                description: "Recommend (default): only report. Apply: give each new run of a SimulationJob a preferred node."
                enum:
                - Recommend
                - Apply
                - null
                nullable: true
                type: string
              nodeSelector:
                description: "The nodes to weigh. Default: all."
                nullable: true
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
            type: object
          status:
            description: The latest round.
            nullable: true
            properties:
              conditions:
                description: "Ready: the judgements are consistent, and the nodes have been weighed."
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
              missingIndexes:
                description: The indexes that Prometheus lacks for most nodes. The others share their weight.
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
                      minimum: 0.0
                      type: integer
                    name:
                      description: The node's name.
                      type: string
                    predictedPercent:
                      description: Its score in the next round.
                      format: uint32
                      minimum: 0.0
                      type: integer
                    weight:
                      description: Its share of new runs is in proportion to this.
                      format: uint32
                      minimum: 0.0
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
                description: "What predicts the load now: Rbf or SameAsNow."
                nullable: true
                type: string
              weighedNodes:
                default: 0
                description: The selected nodes that take pods and have metrics.
                format: uint32
                minimum: 0.0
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
