rules:
  - id: cfn-fargate-size
    match: &fargate-task
      kind: AWS::ECS::TaskDefinition
      where: [{some: Properties.RequiresCompatibilities, equals: FARGATE}]
    validate:
      - {path: [Properties.Cpu, Properties.Memory], exists: true, help: a Fargate task states its size}
      - path: Properties.Cpu
        anyOf:
          - in: [256, 512, 1024, 2048, 4096, 8192, 16384, 32768]
          - matches: '(?i)^(0?\.25|0?\.5|1|2|4|8|16|32) *vcpu$'
        message: "Fargate has no task with `{value}` of CPU"
        help: use 256, 512, 1024, 2048, 4096, 8192 or 16384 units
      - path: Properties.Memory
        message: "Fargate has no task with this `Cpu` and `{value}` of memory"
        allOf:
          - help: 256 units take 512, 1024 or 2048 MiB
            anyOf:
              - {path: $.Properties.Cpu, not: {matches: '(?i)^(256$|0?\.25 *v)'}}
              - in: [512, 1024, 2048]
              - matches: '(?i)^(0?\.5|1|2) *gb$'
          - help: 512 units take 1 to 4 GiB, in steps of 1024 MiB
            anyOf:
              - {path: $.Properties.Cpu, not: {matches: '(?i)^(512$|0?\.5 *v)'}}
              - {ge: 1024, le: 4096, multipleOf: 1024}
              - matches: '(?i)^[1-4] *gb$'
          - help: 1024 units take 2 to 8 GiB, in steps of 1024 MiB
            anyOf:
              - {path: $.Properties.Cpu, not: {matches: '(?i)^(1024$|1 *v)'}}
              - {ge: 2048, le: 8192, multipleOf: 1024}
              - matches: '(?i)^[2-8] *gb$'
          - help: 2048 units take 4 to 16 GiB, in steps of 1024 MiB
            anyOf:
              - {path: $.Properties.Cpu, not: {matches: '(?i)^(2048$|2 *v)'}}
              - {ge: 4096, le: 16384, multipleOf: 1024}
              - matches: '(?i)^([4-9]|1[0-6]) *gb$'
          - help: 4096 units take 8 to 30 GiB, in steps of 1024 MiB
            anyOf:
              - {path: $.Properties.Cpu, not: {matches: '(?i)^(4096$|4 *v)'}}
              - {ge: 8192, le: 30720, multipleOf: 1024}
              - matches: '(?i)^([89]|[12]\d|30) *gb$'
          - help: 8192 units take 16 to 60 GiB, in steps of 4096 MiB
            anyOf:
              - {path: $.Properties.Cpu, not: {matches: '(?i)^(8192$|8 *v)'}}
              - {ge: 16384, le: 61440, multipleOf: 4096}
              - matches: '(?i)^(16|[24][048]|[35][26]|60) *gb$'
          - help: 16384 units take 32 to 120 GiB, in steps of 8192 MiB
            anyOf:
              - {path: $.Properties.Cpu, not: {matches: '(?i)^(16384$|16 *v)'}}
              - {ge: 32768, le: 122880, multipleOf: 8192}
              - matches: '(?i)^(32|4[08]|56|64|72|8[08]|96|104|112|120) *gb$'

  - id: cfn-ecs
    match: *fargate-task
    validate:
      - {path: Properties.NetworkMode, exists: true, equals: awsvpc, message: a Fargate task needs the `NetworkMode` `awsvpc`}
      - {path: "Properties.PlacementConstraints[*]", exists: false, message: a Fargate task has no placement constraints}
      - path: Properties.ContainerDefinitions[*].LogConfiguration.LogDriver
        in: [awslogs, splunk, awsfirelens]
        message: "Fargate has the log drivers `awslogs`, `splunk` and `awsfirelens`, and not `{value}`"

  - id: cfn-ecs
    match: {kind: AWS::ECS::TaskDefinition}
    validate:
      - path: Properties.ContainerDefinitions
        anyOf: [{path: "[*]", exists: false}, {some: "[*]", allOf: [{path: Essential, notEquals: false}]}]
        message: a task needs at least one essential container
      - path: Properties.ContainerDefinitions[*].Name
        unique: true
        message: "two containers are named `{value}`"
      - path: Properties.ContainerDefinitions[*].LogConfiguration
        anyOf: [{path: LogDriver, notEquals: awslogs}, {path: [Options.awslogs-group, Options.awslogs-region], exists: true}]
        message: the driver `awslogs` needs the options `awslogs-group` and `awslogs-region`

  - id: cfn-ecs
    match: {kind: AWS::ECS::TaskDefinition, where: [{path: Properties.NetworkMode, equals: awsvpc}]}
    each: Properties.ContainerDefinitions[*].PortMappings[*]
    project:
      port: ContainerPort
    validate:
      - path: HostPort
        anyOf: [{equals: {ref: port}}, {equals: 0}]
        message: with `awsvpc`, `HostPort` is left out or equals `ContainerPort`

  - id: cfn-ecs
    match: {kind: AWS::ECS::Service, where: [{path: Properties.TaskDefinition.target().Properties.NetworkMode, equals: awsvpc}]}
    exclude: {where: [{path: Properties.DeploymentController.Type, equals: EXTERNAL}]}
    validate:
      - {path: Properties.NetworkConfiguration, exists: true, help: the task definition has the `NetworkMode` `awsvpc`}

  - id: cfn-ecs
    match: {kind: AWS::ECS::Service, where: [{path: Properties.LaunchType, equals: FARGATE}]}
    validate:
      - {path: Properties.SchedulingStrategy, equals: REPLICA, message: Fargate runs only the strategy `REPLICA`}
      - path: Properties.TaskDefinition.target().Properties
        allOf: [{path: NetworkMode, exists: true, equals: awsvpc}]
        message: Fargate runs only a task definition with the `NetworkMode` `awsvpc`

  - id: cfn-ecs
    match: {kind: AWS::ECS::Service, where: [{path: Properties.TaskDefinition.target().Type, equals: AWS::ECS::TaskDefinition}]}
    project:
      containers: Properties.TaskDefinition.target().Properties.ContainerDefinitions[*].Name
    validate:
      - path: Properties.LoadBalancers[*].ContainerName
        in: {ref: containers}
        message: "the task definition has no container named `{value}`"
