import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

/** The cores that this process may use. Node 20 counts its affinity but not a container's CPU quota. */
export function availableCores(cgroup = "/sys/fs/cgroup"): number {
  // cgroup v2 has "QUOTA PERIOD" in one file, and v1 in two. No limit is "max" or -1.
  const [quota, period] = ["cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]
    .map((file) => join(cgroup, file))
    .filter((path) => existsSync(path))
    .flatMap((path) => readFileSync(path, "utf8").split(" "))
    .map(Number);
  const limit = quota > 0 ? Math.max(1, Math.floor(quota / period)) : Number.POSITIVE_INFINITY;
  return Math.min(availableParallelism(), limit);
}
