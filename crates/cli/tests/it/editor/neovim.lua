-- Does as a user would: opens a file, types a broken lemma, takes the quick fix, and saves.
local file, lemma = arg[1], arg[2]

local function wait_until(what, holds)
  assert(vim.wait(300000, holds, 20), "gave up waiting until " .. what)
end

vim.cmd.edit(file)
wait_until("Laurel has attached", function()
  return #vim.lsp.get_clients({ bufnr = 0, name = "laurel" }) == 1
end)
vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(lemma, "\n", { trimempty = true }))
vim.fn.search("ensures")

local broken = vim.b.changedtick
vim.lsp.buf.code_action({ apply = true })
wait_until("the repair is in", function()
  return vim.b.changedtick > broken
end)
wait_until("the notice of the repair has gone", function()
  return #vim.diagnostic.get(0) == 0
end)
vim.cmd.write()
