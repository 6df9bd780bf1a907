import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const root = fileURLToPath(new URL('..', import.meta.url))
export const modules = join(root, 'node_modules')

const manifest = (folder: string) =>
  existsSync(join(folder, 'package.json'))
    ? JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
    : {}

/** Installs the real agents beside these tests, unless the pinned versions are there. */
export function installAgents() {
  const pinned = Object.entries(manifest(root).dependencies)
  if (pinned.every(([name, version]) => manifest(join(modules, name)).version === version)) return
  console.log('Installing the real agents into tests/agents/node_modules (about 1.5 GB).')
  // Not `npm ci`, which refuses a lock file that lacks some of OpenCode's builds for other platforms.
  execFileSync(
    'npm',
    ['install', '--no-save', '--ignore-scripts', '--no-audit', '--no-fund', '--prefix', root],
    {
      cwd: root,
      stdio: 'inherit',
    },
  )
}
