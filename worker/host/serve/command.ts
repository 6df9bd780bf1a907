import type { Command as Program } from 'commander'
import { collect, print, query, subcommand, type Options } from '../cli/kit.ts'
import { dataFolder } from '../data.ts'
import { addReachOptions, port, type ReachFlags } from '../reach/flags.ts'

export interface ServeFlags extends ReachFlags {
  data?: string
  port: number
  project?: string[]
}

export function addHostCommands(program: Program): void {
  addReachOptions(
    subcommand(program, 'serve', 'run the host, and print a link that pairs a phone')
      .option('--port <port>', 'the port on loopback; 0 picks a free one', port, 4880)
      .option('--project <dir>', 'a folder in which chats may start; repeatable (default: this one)', collect)
      .action(async (flags: ServeFlags) => (await import('./serve.ts')).serve(flags)),
  )

  query(program, 'backup [file]', 'write a consistent copy of the journal, also while serving').action(
    async (file: string | undefined, options: Options) => {
      const path = (await import('./backup.ts')).backUp(dataFolder(options.data), file ?? '.')
      print(options, { path }, `Wrote ${path}`)
    },
  )
}
