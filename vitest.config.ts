import { defineConfig } from 'vitest/config'

const suite = (name: string, order: number, seconds: number, parallel: boolean) => ({
  test: {
    name,
    include: [`tests/${name}/**/*.test.ts`],
    testTimeout: seconds * 1000,
    hookTimeout: seconds * 1000,
    expect: { poll: { timeout: (seconds * 1000) / 3, interval: 25 } },
    fileParallelism: parallel,
    sequence: { groupOrder: order },
  },
})

export default defineConfig({
  test: {
    projects: [
      suite('journal', 1, 60, true),
      suite('simulation', 2, 600, true),
      suite('host', 3, 120, true),
      // These start browsers, real agents or installs, which starve each other on a small machine.
      suite('browser', 4, 180, false),
      suite('agents', 5, 600, false),
      suite('package', 6, 900, false),
    ],
  },
})
