/** The allowlist of inherited variables: paths, locale, proxies and certificates. Others may hold secrets. */
const INHERITED = new RegExp(
  `^(${[
    'PATH|PATHEXT|HOME|USER|LOGNAME|SHELL|TERM|LANG|LANGUAGE|LC_[A-Z]+|TZ|TMPDIR|TEMP|TMP|XDG_[A-Z_]+',
    'DISPLAY|WAYLAND_DISPLAY|DOCKER_HOST|DOCKER_CONTEXT|JAVA_HOME|DOTNET_ROOT|NVM_DIR|VOLTA_HOME|PYENV_ROOT',
    'APPDATA|LOCALAPPDATA|HOMEDRIVE|HOMEPATH|USERNAME|USERPROFILE|COMSPEC|WINDIR|SYSTEMDRIVE|SYSTEMROOT',
    String.raw`PROGRAMDATA|PROGRAMFILES(\(X86\))?|PROCESSOR_ARCHITECTURE`,
    '(HTTPS?|ALL|NO)_PROXY|NODE_USE_ENV_PROXY|NODE_USE_SYSTEM_CA|NODE_EXTRA_CA_CERTS',
    'SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|UV_NATIVE_TLS',
    'NPM_CONFIG_(REGISTRY|CAFILE|PROXY|HTTPS_PROXY)|PIP_CERT',
  ].join('|')})$`,
  'i',
);

export function buildChildEnvironment(
  parentEnvironment: Readonly<Record<string, string | undefined>>,
  overrides: Readonly<Record<string, string | null>>,
  platform: NodeJS.Platform = process.platform,
): Record<string, string> {
  // Windows ignores case, and so in effect do the proxy variables, since programs read either spelling.
  const normalizeName = (name: string): string =>
    platform === 'win32' || /_proxy$/i.test(name) ? name.toUpperCase() : name;
  const replaced = new Set(Object.keys(overrides).map(normalizeName));
  const inherited = Object.entries(parentEnvironment).filter(
    ([name]) => INHERITED.test(name) && !replaced.has(normalizeName(name)),
  );
  return Object.fromEntries(
    [...inherited, ...Object.entries(overrides)].filter(
      (pair): pair is [string, string] => typeof pair[1] === 'string',
    ),
  );
}
