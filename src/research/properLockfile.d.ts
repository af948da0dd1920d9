declare module 'proper-lockfile' {
  interface LockOptions {
    realpath: boolean;
    stale: number;
    retries: { retries: number; factor: number; minTimeout: number };
    onCompromised: (error: Error) => void;
  }
  /** Resolves to the function that releases the lock. */
  export function lock(file: string, options: LockOptions): Promise<() => Promise<void>>;
}
