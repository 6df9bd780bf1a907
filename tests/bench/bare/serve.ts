import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build, preview, type InlineConfig } from 'vite'

/** Builds the bare page into `folder` and serves it. After one visit it comes from the browser's cache. */
export async function serveBare(folder: string) {
  const config: InlineConfig = {
    configFile: false,
    root: fileURLToPath(new URL('.', import.meta.url)),
    logLevel: 'error',
    worker: { format: 'es' },
    build: { outDir: join(folder, 'bare'), modulePreload: false },
    preview: { host: '127.0.0.1', port: 0, headers: { 'cache-control': 'max-age=3600, immutable' } },
  }
  await build(config)
  const server = await preview(config)
  return { url: server.resolvedUrls!.local[0]!, close: () => server.close() }
}
