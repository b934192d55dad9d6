# Generated from src/api by `./dev generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
        description: >-
          Groups a namespace's runs, forecasts each group's pods, and can keep room warm
          for them.
        properties:
          spec:
            description: Which runs to plan for, and how much to keep warm.
            properties:
              horizon:
                description: "How far ahead to plan, from 10s to 1d. The plan is made again ten times in that time. Default: 30m."
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              maxGroups:
                description: "The most groups. Default: 3."
                format: uint
                maximum: 10.0
                minimum: 1.0
                nullable: true
                type: integer
              method:
                description: >-
                  Auto (default), the pools' forecaster alone, or the Conv+LSTM network with this
                  trainer.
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
                description: "The SizingProfiles whose runs count. Default: all in the namespace."
                items:
                  type: string
                maxItems: 100
                type: array
              warm:
                description: "Hold room for the coming pods with placeholders that any run displaces. Absent: report only."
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
                    description: >-
                      A PriorityClass whose value is below zero, such as the chart's
                      simsize-placeholder.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  tolerations:
                    description: For the taints of those nodes.
                    items:
                      description: >-
                        The pod this Toleration is attached to tolerates any taint that matches the
                        triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: >-
                            Effect indicates the taint effect to match. Empty means match all taint
                            effects. When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: >-
                            Key is the taint key that the toleration applies to. Empty means match all
                            taint keys. If the key is empty, operator must be Exists; this combination means to
                            match all values and all keys.
                          type: string
                        operator:
                          description: >-
                            Operator represents a key's relationship to the value. Valid operators are
                            Exists, Equal, Lt, and Gt. Defaults to Equal. Exists is equivalent to wildcard for
                            value, so that a pod can tolerate all taints of a particular category. Lt and Gt
                            perform numeric comparisons (requires feature gate
                            TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: >-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By
                            default, it is not set, which means tolerate the taint forever (do not evict). Zero
                            and negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: >-
                            Value is the taint value the toleration matches to. If the operator is Exists,
                            the value should be empty, otherwise just a regular string.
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
                description: "Ready: there are enough runs to group, and any placeholders are as planned."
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
              groups:
                description: The commonest first.
                items:
                  description: Runs that are alike.
                  properties:
                    cpu:
                      default: ""
                      description: >-
                        The cores that hold most of its pods, or those that are expected if that is
                        more.
                      type: string
                    expectedPods:
                      default: 0
                      description: The most pods at once within the horizon, those of queued runs included.
                      format: uint32
                      minimum: 0.0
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
                      description: "Whose forecast is in use: ConvLstm or Pools."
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
                      minimum: 0.0
                      type: integer
                    warmPods:
                      default: 0
                      description: "The placeholders: the expected pods that do not exist yet, within the limits."
                      format: uint32
                      minimum: 0.0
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
                minimum: 0.0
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
