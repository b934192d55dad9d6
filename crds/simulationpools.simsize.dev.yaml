# Generated from src/api by `./dev generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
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
        description: Scales a set of workers ahead of their demand, in replicas and in size.
        properties:
          spec:
            description: What to scale, and by which demand.
            properties:
              demand:
                description: "What to scale by. Absent: the pods' CPU use, in cores."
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
                    description: "The demand that one replica serves. Default, for CPU: 80% of the request in the pods' template."
                    format: double
                    minimum: 0.001
                    nullable: true
                    type: number
                type: object
                x-kubernetes-validations:
                - message: metric needs perReplica
                  rule: "!has(self.metric) || has(self.perReplica)"
                - message: labels need a metric
                  rule: has(self.metric) || !has(self.labels)
              interval:
                description: "How often to decide, from 1s to 1h. A replica goes after ten intervals without need of it. Default: 30s."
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
                description: "How long a new replica takes to be of use, up to a day. Default: the start-up time observed."
                maxLength: 32
                nullable: true
                pattern: ^([0-9]+(\.[0-9]+)? ?(ms|s|m|h|d) ?)+$
                type: string
              method:
                description: "How demand is forecast. Default: Auto."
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
                description: "Apply (default): scale the target. Recommend: only publish the forecast and replicas, for HPA or KEDA."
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
                    maximum: 100000.0
                    minimum: 1.0
                    type: integer
                  min:
                    description: "The fewest. Default: 1."
                    format: uint32
                    minimum: 0.0
                    nullable: true
                    type: integer
                required:
                - max
                type: object
                x-kubernetes-validations:
                - message: min is above max
                  rule: "!has(self.min) || self.min <= self.max"
              resources:
                description: "Also set the pods' requests from their use, within these bounds. Absent: replicas only."
                nullable: true
                properties:
                  container:
                    description: "The container to size. Default: the first."
                    maxLength: 63
                    nullable: true
                    type: string
                  cpu:
                    description: Bounds on the CPU request.
                    nullable: true
                    properties:
                      max:
                        description: "The most. Default: what the largest eligible node, the LimitRange and the quota allow."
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
                      rule: "!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max))) <= 0"
                  memory:
                    description: Bounds on the memory request.
                    nullable: true
                    properties:
                      max:
                        description: "The most. Default: what the largest eligible node, the LimitRange and the quota allow."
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
                      rule: "!has(self.min) || !has(self.max) || quantity(string(self.min)).compareTo(quantity(string(self.max))) <= 0"
                type: object
                x-kubernetes-validations:
                - message: give cpu, memory or both
                  rule: has(self.cpu) || has(self.memory)
              targetRef:
                description: "The object to scale, in this namespace: anything that has /scale."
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
            - message: "min: 0 needs demand.metric, as no pods use no CPU"
              rule: "!has(self.replicas.min) || self.replicas.min > 0 || (has(self.demand) && has(self.demand.metric))"
          status:
            description: What the pool sees, expects and asks for.
            nullable: true
            properties:
              conditions:
                description: "Ready: the target can be scaled. Measuring: demand is known. Blocked: it needs more than replicas.max."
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
              demand:
                description: The demand now. Absent while it cannot be measured.
                format: double
                nullable: true
                type: number
              desiredReplicas:
                description: The replicas that this calls for.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              errorPercent:
                description: The mean error of the last 100 forecasts, in percent of demand.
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
                description: "The method in use: for Auto, the one that has most weight."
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
                minimum: 0.0
                nullable: true
                type: integer
              requests:
                description: The requests that the pods' use calls for, before any bound.
                nullable: true
                properties:
                  cpuMillis:
                    description: Thousandths of a core.
                    format: uint32
                    minimum: 0.0
                    type: integer
                  memoryMiB:
                    description: Memory, in MiB.
                    format: uint32
                    minimum: 0.0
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
                description: >-
                  The most demand that is provided for until then, with the latency class's
                  headroom.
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
