# docs/deploying.md says how to build the image and make the credentials file.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: millrace
resources:
  - namespace.yaml
  - master.yaml
  - workers.yaml

# Set newName to where you pushed the image.
images:
  - name: millrace
    newName: registry.example.com/millrace
    newTag: 0.1.0

secretGenerator:
  - name: credentials
    files: [credentials]
