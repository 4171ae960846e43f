/** happy-dom would fire `load` by itself. Here the loader decides when, so this never completes. */
export class DocumentReadyStateManager {
  waitUntilComplete(): Promise<void> {
    return new Promise(() => {});
  }
  startTask(): void {}
  endTask(): void {}
  destroy(): void {}
}
