apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: ingot
spec:
  flinkConfiguration:
    # A batch has no RocksDB, and builds its segments on the heap.
    taskmanager.memory.managed.fraction: "0.15"
  job:
    parallelism: 4
    # A batch has no checkpoints. It commits once, at its end, and is safe to run again.
    upgradeMode: stateless
