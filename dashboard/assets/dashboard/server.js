// What the shared scripts may ask of the server, beside a page.
{
  const answer = async (address, options) => {
    const response = await fetch(address, options);
    if (!response.ok) throw new Error(response.status === 400 ? await response.text() : "The server could not compute it.");
    return response;
  };
  const blocks = (route, key) => async (id) => {
    const query = ks.host.query();
    query.set(key, id);
    return (await answer(`${route}?${query}`)).json();
  };

  Object.assign(ks.host, {
    hasGrid: true,
    panel: blocks("panel", "panel"),
    explain: blocks("explain", "metric"),
    workbook: async (table) => (await answer("workbook", { method: "POST", body: JSON.stringify(table) })).blob(),
  });
}
