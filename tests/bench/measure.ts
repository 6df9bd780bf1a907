import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export interface Row {
  measure: string
  unit: string
  value: number
  baseline?: { name: string; value: number }
  /** Of the ratio to the baseline if `ratio`, else of the value. */
  target: { most?: number; least?: number; ratio: boolean }
}

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!

export function timed(work: () => unknown): number {
  const start = performance.now()
  work()
  return performance.now() - start
}

/** The median of each measure. They take turns, so that a machine that slows down slows them all. */
export async function inTurns(rounds: number, ...measures: (() => number | Promise<number>)[]) {
  const samples = measures.map((): number[] => [])
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measures.entries()) samples[index]!.push(await measure())
  }
  return samples.map(median)
}

export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'wilco-bench-'))
  try {
    return await work(folder)
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
