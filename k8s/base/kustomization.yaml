apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nucleate
resources:
  - namespace.yaml
  - services.yaml
  - servers.yaml
  - network.yaml
  - scaling.yaml
images:
  - name: nucleate
    newName: nucleate # your registry's name for the image
    newTag: 0.1.0
patches:
  - path: nucleate-pod.yaml
    target: {labelSelector: nucleate/runs}
  - path: probes.yaml
    target: {kind: Deployment, labelSelector: nucleate/runs}
