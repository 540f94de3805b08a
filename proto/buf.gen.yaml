version: v2
inputs:
  - directory: proto
    paths: [proto/berth, proto/grpc, proto/stellar]
plugins:
  - local: protoc-gen-es
    out: src/server/generated
    opt: [target=ts, import_extension=js, erasable_syntax=true]
