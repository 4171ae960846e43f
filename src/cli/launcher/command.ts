export async function run(args: string[]): Promise<void> {
  throw new Error(`Not built yet: gangway ${args.join(" ")}`);
}
