/** The JSON of a JSON-RPC error response. */
export function rpcErrorText(code: number, message: string, id: unknown = null): string {
  return JSON.stringify({ jsonrpc: "2.0", id, error: { code, message } });
}

/** An HTTP error for a request that reached no MCP server. */
export function rpcErrorResponse(status: number, code: number, message: string): Response {
  return new Response(rpcErrorText(code, message), { status, headers: { "content-type": "application/json" } });
}
