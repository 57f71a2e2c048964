# Three nodes, for a PostgreSQL and a bucket that you provide. docs/cluster.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: recalld
resources:
  - service.yaml
  - nodes.yaml
  - disruption-budget.yaml
images:
  - name: recalld
    newName: recalld # Where you have pushed the image.
    newTag: 0.1.0
