/** The values that are kept although they stand where a secret could: Kubernetes and its add-ons decide by them. */

const anyOf = (patterns: string, flags = ''): RegExp =>
  new RegExp(`^(?:${patterns.trim().split(/\s+/).join('|')})$`, flags);
/** In which `*` is any text, and a dot is a dot. */
const globs = (patterns: string): RegExp => anyOf(patterns.replaceAll('.', '\\.').replaceAll('*', '.*'));

/** Their objects say where pods go and what is admitted, so only the well-known places in them are secret. */
export const KNOWN_GROUP = globs(`
  (core|apps|batch|policy|autoscaling)
  (admissionregistration|apiextensions|apiregistration|autoscaling|coordination|events|networking|node).k8s.io
  (rbac.authorization|resource|scheduling|storage|snapshot.storage).k8s.io
  (jobset|kueue|leaderworkerset|scheduling).x-k8s.io scheduling.(volcano.sh|run.ai) karpenter.(sh|k8s.aws|azure.com|kwok.sh)`);

/** Not all of kubernetes.io: `change-cause` holds a command line, and an Ingress's annotations hold anything. */
export const ANNOTATION = globs(`
  (apps|batch|controller|deployment|node|pv|resource|storage|storageclass|volume|volumes).kubernetes.io/*
  (autoscaling|node|scheduler|storage|volume).alpha.kubernetes.io/*
  storageclass.beta.kubernetes.io/* volume.beta.kubernetes.io/storage-*
  *.security.(alpha|beta).kubernetes.io/* pod-security.kubernetes.io/* deprecated.daemonset.template.generation
  kubernetes.io/(config.(mirror|source|seen)|enforce-mountable-secrets|limit-ranger|service-account.name)
  kubectl.kubernetes.io/(default-container|restartedAt) csi.volume.kubernetes.io/nodeid
  (capacity.)?cluster-autoscaler.kubernetes.io/* cluster.x-k8s.io/cluster-api-autoscaler-*
  karpenter.sh/* karpenter.k8s.aws/* autoscaling.keda.sh/*
  kueue.x-k8s.io/* (jobset|leaderworkerset).sigs.k8s.io/* alpha.jobset.sigs.k8s.io/*
  scheduling.k8s.io/group-name scheduling.volcano.sh/* pod-group-name gpu-(fraction|memory)
  autoscaling.knative.dev/* serving.kserve.io/(deploymentMode|stop|exp-dra-device-class|gke-accelerator)
  multinode/executor-backend cnpg.io/hibernation
  helm.sh/* meta.helm.sh/*
  argocd.argoproj.io/(compare-options|hook*|sync-options|sync-wave|tracking-id) rollout.argoproj.io/*
  sidecar.istio.io/(inject|nativeSidecar|proxy(CPU|Memory)(Limit)?|status) istio.io/rev
  linkerd.io/inject config.linkerd.io/proxy-*-(limit|request)
  vault.hashicorp.com/agent-(inject|inject-status|(limits|requests)-*)
  dapr.io/sidecar-*-(limit|request) consul.hashicorp.com/sidecar-proxy-*-(limit|request)
  sidecar.opentelemetry.io/inject instrumentation.opentelemetry.io/inject-*`);

/** By name. */
export const CONFIG_MAP = globs('cluster-autoscaler-(status|priority-expander)');

/** The flags of Cluster Autoscaler and the control plane that bear on a plan. */
export const ARGUMENT = anyOf(`
  --(expander|expendable-pods-priority-cutoff|balance-similar-node-groups)=[\\w,-]+ --balance-similar-node-groups
  --(nodes=\\d+:\\d+:[\\w./-]+|(max-nodes|cores|memory)-total=[\\d:]+)
  --(feature-gates=(\\w+=(true|false),?)+|(en|dis)able-admission-plugins=[\\w,]+)`);

/** One of a volume's mount options: a bare flag, or a setting of the file system. */
export const MOUNT_OPTION = anyOf(`
  [a-z_][a-z\\d_-]{0,23}
  (\\w*vers(ion)?|[rw]size|timeo|retrans|ac\\w+|nconnect|port|proto|sec|cache|[ug]id|\\w+_mode|[dfu]mask)=[\\w.]+
  (commit|data|errors|local_lock|lookupcache)=\\w+`);

/** The keys of the common storage drivers' parameters that describe a disk. */
export const STORAGE_PARAMETER = anyOf(
  `csi\\.storage\\.k8s\\.io/(fstype|.*-secret-name(space)?) encrypted zones? pool (replication|disk)-type
  iops(PerGB)? throughput provisioned-(iops|throughput)-on-create skuName storageaccounttype cachingmode
  fstype numberOfReplicas protocol tier`,
  'i',
);

/** The fields of a custom resource whose text is a name, a choice, an amount or a time. */
export const CUSTOM_FIELD = anyOf(`
  apiVersion apiGroup group kind name namespace uid image version schedule queue \\$patch
  type mode policy strategy phase state status reason interval
  runtime class gpu core(Request|Limit) batchScheduler memoryOverhead(Factor)? topologyKey health (node\\.)?roles zones
  cpu memory storage size replicas maxSurge maxUnavailable minAvailable accessModes
  \\w+(?<![uU]ser)Name \\w+(Class|Generation|Mode|Policy|Revision|Status|Strategy|Time|Timestamp|Type|Version)`);

/** A path in a PersistentVolumeClaim, as KServe names a model's place. */
export const CLAIM_URI = /^pvc:\/\/[\w./-]+$/;
