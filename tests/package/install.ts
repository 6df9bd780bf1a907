import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { root } from '../support/host.ts'

/** Runs a program as a person would: with their npm settings, but without those of the script that runs the tests. */
export async function run(
  cwd: string,
  [program = '', ...args]: string[],
  node = process.execPath,
  more = {},
) {
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      !/^(npm_(package|lifecycle|command|execpath|node_execpath|config_(local_)?prefix)|INIT_CWD|NODE_ENV)/.test(
        name,
      ),
  )
  const PATH = [dirname(node), process.env.PATH].join(delimiter)
  const env = { ...Object.fromEntries(inherited), PATH, ...more }
  return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout.trim()
}

/** The path of a Node of this major version: the running one, else conda-forge's, else npm's `node` package. */
export async function findNode(major: number, scratch: string): Promise<string> {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath
  const folder = join(scratch, `node-${major}`)
  const hasMicromamba = (process.env.PATH ?? '')
    .split(delimiter)
    .some((path) => existsSync(join(path, 'micromamba')))
  console.error(`Installing Node ${major} with ${hasMicromamba ? 'micromamba' : 'npm'}, for this test only.`)
  if (hasMicromamba) {
    await run(scratch, ['micromamba', 'create', '-y', '-p', folder, '-c', 'conda-forge', `nodejs=${major}`])
    return join(folder, 'bin/node')
  }
  await run(emptyProject(folder), ['npm', 'install', `node@${major}`])
  return join(folder, 'node_modules/node/bin/node')
}

export function emptyProject(folder: string): string {
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'package.json'), '{"private": true, "type": "module"}')
  return folder
}

export async function packTarball(scratch: string): Promise<string> {
  const printed = await run(root, ['npm', 'pack', '--silent', '--pack-destination', scratch])
  return join(scratch, printed.split('\n').at(-1) ?? '')
}

/** A repository of the files as they are now, committed or not, with nothing installed or built. */
export async function makeRepository(scratch: string): Promise<string> {
  const folder = join(scratch, 'repository')
  const files = await run(root, ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  for (const file of files.split('\0').filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(folder, file))
  }
  const git = (...args: string[]) =>
    run(folder, ['git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', ...args])
  await git('init')
  await git('add', '--all')
  await git('commit', '--no-gpg-sign', '--message', 'Snapshot')
  return folder
}
