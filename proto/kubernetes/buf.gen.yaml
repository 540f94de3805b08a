version: v2
inputs:
  - directory: proto
    paths: [proto/kubernetes]
plugins:
  - local: protoc-gen-es
    out: src/api/generated
    opt: [target=ts, import_extension=js]
