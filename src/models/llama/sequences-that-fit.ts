/** Past these, a larger batch is hardly cheaper for each token. */
const MAX_SEQUENCES = { cpu: 16, gpu: 32 };

/** The share of free memory that the default number of sequences may take. Other programs need main memory too. */
const MEMORY_SHARE = { ram: 0.5, vram: 0.8 };

interface Memory {
  readonly ram: number;
  readonly vram: number;
}

/**
 * The default number of sequences, from what a context of one takes. That counts its compute buffer for each, and
 * so errs on the safe side. `isUnified` says that the GPU's memory is a part of main memory, as on a Mac.
 */
export function sequencesThatFit(
  device: "cpu" | "gpu",
  each: Memory,
  free: Memory & { readonly isUnified: boolean },
): number {
  const ram = each.ram + (free.isUnified ? each.vram : 0);
  const fitting = Math.min(
    MAX_SEQUENCES[device],
    ram > 0 ? (MEMORY_SHARE.ram * free.ram) / ram : Number.POSITIVE_INFINITY,
    each.vram > 0 ? (MEMORY_SHARE.vram * free.vram) / each.vram : Number.POSITIVE_INFINITY,
  );
  return Math.max(1, Math.floor(fitting));
}
