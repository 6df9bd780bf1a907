import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, dirname, join } from 'node:path'
import { chromium } from 'playwright'

export function onPath(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path))
}

/** Installs Debian's package where that is possible, and gives the program's path if it is then there. */
export function installWithApt(name: string, program = name) {
  if (process.getuid?.() !== 0 || !onPath('apt-get')) return undefined
  console.log(`${program} is not on PATH. Installing Debian's ${name} package.`)
  const options = { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } } as const
  try {
    execFileSync('apt-get', ['update', '-qq'], options)
    execFileSync('apt-get', ['install', '-qq', '--no-install-recommends', name], options)
  } catch (error) {
    console.log(`Could not install ${name}: ${String(error)}`)
  }
  return onPath(program)
}

function fromSetting(setting: string) {
  const path = process.env[setting]
  if (path && !existsSync(path)) throw new Error(`${setting} names ${path}, which does not exist.`)
  return path || undefined
}

function playwrightChromium() {
  if (!existsSync(chromium.executablePath())) {
    console.log("Chromium is not on PATH and WILCO_CHROMIUM is not set. Installing Playwright's build.")
    const cli = join(dirname(createRequire(import.meta.url).resolve('playwright/package.json')), 'cli.js')
    execFileSync(process.execPath, [cli, 'install', '--no-shell', 'chromium'], { stdio: 'inherit' })
  }
  return chromium.executablePath()
}

export function findChromium() {
  return (
    fromSetting('WILCO_CHROMIUM') ??
    onPath('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable') ??
    installWithApt('chromium') ??
    playwrightChromium()
  )
}

export function findFirefox() {
  const path =
    fromSetting('WILCO_FIREFOX') ?? onPath('firefox-esr', 'firefox') ?? installWithApt('firefox-esr')
  if (!path) throw new Error('Firefox was not found. Install it, or set WILCO_FIREFOX to its program.')
  return path
}

export function findTmux() {
  const path = onPath('tmux') ?? installWithApt('tmux')
  if (!path) throw new Error('tmux was not found. Install it.')
  return path
}
