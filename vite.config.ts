import solid from '@solidjs/vite-plugin'
import { defineConfig } from 'vite'

export default defineConfig({
  root: 'app',
  base: './',
  publicDir: '../public',
  plugins: [solid()],
  worker: { format: 'es' },
  build: { outDir: '../dist/app', emptyOutDir: true },
})
