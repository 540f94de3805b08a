/** Argo's Rollout and Workflow. */
import type { KindDescription } from '../description.js';
import { claimsFrom, volumesFor } from './shared-claims.js';

const ARGO_VERSION = 'argoproj.io/v1alpha1';

/** It is planned to its end, as if every pause were promoted. */
const rollout: KindDescription = {
  apiVersion: ARGO_VERSION,
  kind: 'Rollout',
  readAgainst: 'Argo Rollouts 1.9.1',
  scalable: true,
  variables: {
    canary: '=self.spec.?strategy.canary.orValue({})',
    keepsStable: `=self.spec.?strategy.blueGreen.hasValue()
      || (has(canary.trafficRouting) && !canary.?dynamicStableScale.orValue(false))`,
  },
  requires: [{ that: '=!has(self.spec.workloadRef)', otherwise: 'its template is that of another workload' }],
  podSets: [
    {
      name: 'main',
      runsAs: 'Deployment',
      objectName: '=self.metadata.name',
      countField: 'self.spec.replicas',
      fields: { template: 'self.spec.template' },
      update: {
        type: "=keepsStable ? 'BlueGreen' : 'RollingUpdate'",
        maxSurge: "=canary.?maxSurge.orValue('25%')",
        maxUnavailable: "=canary.?maxUnavailable.orValue('25%')",
        limitsField: 'self.spec.strategy.canary',
      },
    },
  ],
  status: { ready: "=self.status.phase == 'Healthy'", failed: "=self.status.phase == 'Degraded'" },
};

const WORKFLOW_CLAIM = "self.metadata.name + '-' + claim.metadata.name";

/** Steps wait for room rather than fail, so it is enough that each template fits alone. */
const workflow: KindDescription = {
  apiVersion: ARGO_VERSION,
  kind: 'Workflow',
  readAgainst: 'Argo Workflows 4.1.2',
  runsToCompletion: true,
  variables: {
    templates: '=self.spec.?templates.orValue([])',
    steps: '=templates.map(t, t.?steps.orValue([]).flatten() + t.?dag.tasks.orValue([])).flatten()',
    hasStarted: '=self.?status.phase.hasValue()',
    claims: '=self.spec.?volumeClaimTemplates.orValue([])',
  },
  creates: claimsFrom('(hasStarted ? [] : claims)', WORKFLOW_CLAIM),
  requires: [
    {
      that: '=!has(self.spec.workflowTemplateRef) && !steps.exists(step, has(step.templateRef))',
      otherwise: 'it runs steps of a WorkflowTemplate',
    },
    { that: '=!steps.exists(step, has(step.inline))', otherwise: 'a step has its template inline' },
    {
      that: `=!(templates.filter(t, has(t.steps) || has(t.dag)) + [?self.spec.?templateDefaults])
        .exists(t, ['nodeSelector', 'affinity', 'tolerations', 'container', 'script'].exists(field, field in t))`,
      otherwise: 'its steps inherit their placement or their requests',
    },
    {
      that: "=!(templates + [self.spec]).exists(t, t.?nodeSelector.orValue({}).exists(key, value, (key + value).contains('{{')))",
      otherwise: 'a parameter chooses its nodes',
    },
    { that: '=!templates.exists(t, has(t.resource))', otherwise: 'a step creates objects from a manifest' },
    {
      that: '=!has(self.spec.podSpecPatch) && !templates.exists(t, has(t.podSpecPatch))',
      otherwise: 'its podSpecPatch may change what its pods request',
    },
  ],
  podSets: [
    {
      name: '=item.name',
      forEach: '=templates.filter(t, has(t.container) || has(t.script) || has(t.containerSet))',
      // Once it runs, only its status knows which steps are left.
      count: '=hasStarted ? 0 : 1',
      autoscaled: true,
      startsAfter: 'Complete',
      failsOnEviction:
        '=![item, self.spec, ?self.spec.?templateDefaults].exists(each, has(each.retryStrategy))',
      labels: {
        'workflows.argoproj.io/workflow': '=self.metadata.name',
        'workflows.argoproj.io/template': '=hasStarted ? optional.none() : optional.of(item.name)',
      },
      container: 'main',
      defaults: {
        metadata: '=self.spec.?podMetadata',
        spec: {
          nodeSelector: '=has(item.nodeSelector) ? optional.none() : self.spec.?nodeSelector',
          affinity: '=has(item.affinity) ? optional.none() : self.spec.?affinity',
          tolerations: '=self.spec.?tolerations',
          serviceAccountName: '=self.spec.?serviceAccountName',
          securityContext: '=item.?securityContext.or(self.spec.?securityContext)',
          priorityClassName: '=self.spec.?podPriorityClassName',
          volumes: `=(item.?volumes.orValue([]) + self.spec.?volumes.orValue([])).filter(v,
            has(v.persistentVolumeClaim) && !v.persistentVolumeClaim.claimName.contains('{{')
            && main.?volumeMounts.orValue([]).exists(mount, mount.name == v.name))`,
        },
      },
      variables: {
        main: '=item.?container.or(item.?script).orValue({})',
        mounted:
          '=claims.filter(claim, main.?volumeMounts.orValue([]).exists(mount, mount.name == claim.metadata.name))',
      },
      fields: {
        'template.metadata': 'item.metadata',
        'template.spec.containers': 'item.containerSet.containers',
        'template.spec.nodeSelector': 'item.nodeSelector',
        'template.spec.affinity': 'item.affinity',
        'template.spec.tolerations': 'item.tolerations',
        'template.spec.priorityClassName': 'item.priorityClassName',
        'container.image': 'main.image',
        'container.resources': 'main.resources',
        'container.securityContext': 'main.securityContext',
      },
      overrides: [
        "={'spec': {'containers': item.?sidecars.orValue([])}}",
        volumesFor('mounted', WORKFLOW_CLAIM),
      ],
    },
  ],
  status: {
    complete: "=self.status.phase == 'Succeeded'",
    failed: "=self.status.phase in ['Failed', 'Error']",
  },
};

export const ARGO: readonly KindDescription[] = [rollout, workflow];
