import { readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import envPaths from 'env-paths'
import { messageOf } from '../../../db/sql.ts'
import { Client, UnreachableError, type Address } from '../client/index.ts'

export interface DataOptions {
  data?: string
}

export function dataFolder({ data }: DataOptions): string {
  return resolve(data ?? (process.env.WILCO_DATA || envPaths('wilco', { suffix: '' }).data))
}

/** `--data` wins over `WILCO_URL`, which wins over `WILCO_DATA` and the default folder. */
export function locate(options: DataOptions): Address {
  const { WILCO_URL: url, WILCO_TOKEN: token } = process.env
  if (url && options.data === undefined) {
    // The folder's admin token is never sent to an address that came from elsewhere.
    if (!token)
      throw new Error('WILCO_URL is set but WILCO_TOKEN is not. Make one with `wilco token create`.')
    return { url, token }
  }
  const local = readHostFile(dataFolder(options))
  return { url: local.url, token: token || local.token }
}

export function connect(options: DataOptions): Client {
  return new Client({ locate: () => locate(options), failFast: true })
}

function readHostFile(folder: string): Address {
  const file = join(folder, 'host.json')
  try {
    const { url, token } = JSON.parse(readFileSync(file, 'utf8')) as Partial<Address>
    if (typeof url === 'string' && typeof token === 'string') return { url, token }
    throw new Error('it has no url and token')
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT')
      throw new UnreachableError(`No Wilco host is running for ${folder}.`, { cause })
    // A JSON error would quote the file, token and all.
    const reason = cause instanceof SyntaxError ? 'it is not JSON' : messageOf(cause)
    throw new UnreachableError(`Cannot read ${file}: ${reason}.`, { cause })
  }
}
