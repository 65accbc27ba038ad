vim.filetype.add({ extension = { dfy = "dafny" } })
vim.lsp.config("laurel", { cmd = { "laurel", "lsp" }, filetypes = { "dafny" } })
vim.lsp.enable("laurel")
