// Builds for Windows with MinGW's libraries in place of Microsoft's. Such binaries are for tests only.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { capture, run, step } from './run.mjs';
import { cache, installPackages, isOnPath } from './system.mjs';

const GCC = 'x86_64-w64-mingw32-gcc';
const LIBRARIES = '/usr/x86_64-w64-mingw32/lib';
/** It reserves Windows' fixed addresses. Without it, a rare process dies at its start because Linux put the heap there. */
const PRELOADER = '/usr/lib/wine/wine64-preloader';

/** Sets the environment so that cargo links for Windows and runs the result under Wine. */
export function provideWine() {
  if (!isOnPath('wine') || !isOnPath(GCC) || !existsSync(PRELOADER))
    installPackages('Testing for Windows', ['wine', 'wine64', 'wine64-preloader', 'gcc-mingw-w64-x86-64-win32']);
  const prefix = join(cache, 'wine');
  Object.assign(process.env, {
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
    LC_ALL: 'C.UTF-8',
    CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER: writeLinker(),
    CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER: 'wine',
  });
  const gaps = join(prefix, 'drive_c/windows/system32/bcryptprimitives.dll');
  if (!existsSync(gaps)) {
    step('set up Wine', () => {
      run('wineboot', ['--init'], { stdio: 'ignore' });
      run('wine', ['winecfg', '-v', 'win10'], { stdio: 'ignore' });
    });
  }
  run(GCC, ['-shared', '-o', gaps, 'tests/fixtures/wine-gaps.c', '-ladvapi32']);
  return prefix;
}

function writeLinker() {
  const sdk = join(cache, 'windows-sdk');
  rmSync(sdk, { recursive: true, force: true });
  mkdirSync(sdk, { recursive: true });
  for (const file of readdirSync(LIBRARIES)) {
    const name = /^lib(.+)\.a$/.exec(file)?.[1];
    if (name) symlinkSync(join(LIBRARIES, file), join(sdk, `${name}.lib`));
  }
  writeFileSync(join(sdk, 'legacy_stdio_definitions.lib'), '!<arch>\n');
  // Two symbols of Microsoft's runtime that the standard library names and never reads.
  const input = '.data\n.globl "??_7type_info@@6B@",_fltused\n"??_7type_info@@6B@":\n_fltused: .quad 0\n';
  run('x86_64-w64-mingw32-as', ['-o', join(sdk, 'stub.o')], { input, stdio: ['pipe', 2, 2] });

  // rustc picks the linker's flavour by this name.
  const linker = join(sdk, 'lld-link');
  const script = `#!/bin/sh
start=crt2.o
case " $* " in *" /DLL "*) start="dllcrt2.o /entry:DllMainCRTStartup";; esac
exec "${capture('rustc', ['--print', 'target-libdir'])}/../bin/rust-lld" "$@" -lldmingw "/libpath:${sdk}" ${LIBRARIES}/$start \\
  "${sdk}/stub.o" /nodefaultlib:msvcrt mingw32.lib mingwex.lib ucrt.lib kernel32.lib ${capture(GCC, ['-print-libgcc-file-name'])} \\
  /alternatename:__image_base__=__ImageBase /alternatename:__chkstk=___chkstk_ms /include:___chkstk_ms
`;
  writeFileSync(linker, script, { mode: 0o755 });
  return linker;
}
