import type { Command as Program } from 'commander'
import { connect, print, query, table, type Options } from './kit.ts'

/** Adds every subcommand that talks to a running host. */
export function addClientCommands(program: Program): void {
  query(program, 'chats', 'list the chats').action(async (options: Options) => {
    const chats = await connect(options).chats()
    print(options, { chats }, table(chats.map((chat) => [chat.id, chat.title])))
  })
}
