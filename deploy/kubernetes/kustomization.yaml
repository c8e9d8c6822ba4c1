# kubectl create secret generic namyab --from-literal=NAMYAB_STORE_API_KEY=... \
#   --from-literal=NAMYAB_SERVE_READ_TOKEN=...
# kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - worker.yaml
  - page.yaml
  - reprocess.yaml
images:
  - name: namyab
    newName: registry.example.org/namyab
    newTag: 0.1.0
# The map's name carries a digest, so a new gazetteer listed here restarts the worker with it.
configMapGenerator:
  - name: namyab
    files:
      - namyab.toml
