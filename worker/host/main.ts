#!/usr/bin/env node
import { Command } from 'commander'
import { addAccessCommands } from './access/command.ts'
import { addClientCommands } from './cli/index.ts'
import { run } from './cli/kit.ts'
import { leaveNpmScript } from './npm.ts'
import { addHostCommands } from './serve/command.ts'
import { addTerminalCommand } from './terminal/command.ts'
import { version } from './version.ts'

// Each subcommand imports what is heavy only when it runs, so that the others start quickly.
const program = new Command('wilco')
  .description('Answer coding agents and manage their queues from a phone.')
  .version(version)

addHostCommands(program.commandsGroup('Host:'))
addAccessCommands(program)
addTerminalCommand(program)
addClientCommands(program)

leaveNpmScript()
await run(program)
