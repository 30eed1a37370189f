# What the server puts into a field that is left out, by the name of the type that has the field.
# `?` is a value that differs from one request or cluster to the next. Defaults that depend on other fields are in `defaults.rs`.

# Pods
PodTemplateSpec: {metadata: {}, spec: {}}
PodSpec:
  dnsPolicy: ClusterFirst
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
Container: {resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
ContainerPort: {protocol: TCP}
Probe: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
HTTPGetAction: {path: /, scheme: HTTP}
GRPCAction: {service: ""}
SleepAction: {seconds: 0}
PreferredSchedulingTerm: {preference: {}}
ObjectFieldSelector: {apiVersion: v1}
ResourceFieldSelector: {divisor: "0"}

# Volumes
ConfigMapVolumeSource: &mode {defaultMode: 420}
SecretVolumeSource: *mode
DownwardAPIVolumeSource: *mode
ProjectedVolumeSource: *mode
ServiceAccountTokenProjection: {expirationSeconds: 3600}
HostPathVolumeSource: {type: ""}
AzureDiskVolumeSource: {cachingMode: ReadWrite, fsType: ext4, kind: Shared, readOnly: false}
ISCSIVolumeSource: &iscsi {iscsiInterface: default, lun: 0}
ISCSIPersistentVolumeSource: *iscsi
RBDVolumeSource: &rbd {keyring: /etc/ceph/keyring, pool: rbd, user: admin}
RBDPersistentVolumeSource: *rbd
ScaleIOVolumeSource: &scaleio {fsType: xfs, storageMode: ThinProvisioned}
ScaleIOPersistentVolumeSource: *scaleio
PersistentVolumeClaimTemplate: {metadata: {}}
PersistentVolumeClaim: {metadata: {}, status: {}}
PersistentVolumeClaimStatus: {phase: Pending}
PersistentVolumeClaimSpec: {volumeMode: Filesystem, resources: {}}
PersistentVolumeSpec: {persistentVolumeReclaimPolicy: Retain, volumeMode: Filesystem}
StorageClass: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
CSIDriverSpec:
  attachRequired: true
  fsGroupPolicy: ReadWriteOnceWithFSType
  podInfoOnMount: false
  requiresRepublish: false
  seLinuxMount: false
  storageCapacity: false
  volumeLifecycleModes: [Persistent]

# Workloads
DeploymentSpec: {replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600, strategy: {}}
DeploymentStrategy: &rolling {type: RollingUpdate}
RollingUpdateDeployment: {maxUnavailable: 25%, maxSurge: 25%}
DaemonSetSpec: {revisionHistoryLimit: 10, updateStrategy: {}}
DaemonSetUpdateStrategy: *rolling
RollingUpdateDaemonSet: {maxUnavailable: 1, maxSurge: 0}
StatefulSetSpec:
  replicas: 1
  revisionHistoryLimit: 10
  podManagementPolicy: OrderedReady
  updateStrategy: {}
  persistentVolumeClaimRetentionPolicy: {}
StatefulSetUpdateStrategy: *rolling
RollingUpdateStatefulSetStrategy: {partition: 0}
StatefulSetPersistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
ReplicaSetSpec: {replicas: 1}
ReplicationControllerSpec: {replicas: 1}
CronJobSpec: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}
PodFailurePolicyOnPodConditionsPattern: {status: "True"}
JobTemplateSpec: {metadata: {}}
HorizontalPodAutoscalerSpec:
  minReplicas: 1
  targetCPUUtilizationPercentage: 80
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
HorizontalPodAutoscalerBehavior: {scaleUp: {}, scaleDown: {}}
HPAScalingRules: {selectPolicy: Max}
PriorityClass: {value: 0, preemptionPolicy: PreemptLowerPriority}

# Networking
ServiceSpec: {type: ClusterIP, sessionAffinity: None}
ServicePort: {protocol: TCP}
SessionAffinityConfig: {clientIP: {}}
ClientIPConfig: {timeoutSeconds: 10800}
Endpoint: {conditions: {}}
EndpointPort: {protocol: TCP}
NetworkPolicySpec: {podSelector: {}}
NetworkPolicyPort: {protocol: TCP}
IngressClassParametersReference: {scope: Cluster}

# The cluster
Secret: {type: Opaque}
NamespaceSpec: {finalizers: [kubernetes]}
Role: {rules: null}
ClusterRole: {rules: null}
RoleRef: {apiGroup: rbac.authorization.k8s.io}
CustomResourceDefinitionSpec: {conversion: {strategy: None}}
ValidatingWebhook: &webhook {failurePolicy: Fail, matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, timeoutSeconds: 10}
MutatingWebhook: {<<: *webhook, reinvocationPolicy: Never}
RuleWithOperations: {scope: "*"}
ServiceReference: {port: 443}
FlowSchemaSpec: {matchingPrecedence: 1000}
LimitedPriorityLevelConfiguration: {lendablePercent: 0, nominalConcurrencyShares: 30}
QueuingConfiguration: {handSize: 8, queueLengthLimit: 50, queues: 64}
ResourceClaimTemplateSpec: {metadata: {}, spec: {}}
ResourceClaimSpec: {devices: {}}
DeviceToleration: {operator: Equal}
ExactDeviceRequest: &allocation {allocationMode: ExactCount}
DeviceSubRequest: *allocation
