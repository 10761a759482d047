-- Put these lines in init.lua. Neovim's own highlighting for TableGen serves.
vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, { pattern = "*.pat", command = "set filetype=pat syntax=tablegen" })

local client
vim.api.nvim_create_autocmd("FileType", {
  pattern = "pat",
  callback = function(event)
    client = client or vim.lsp.start_client({ name = "patsel", cmd = { "patsel", "lsp" }, root_dir = vim.fn.getcwd() })
    vim.lsp.buf_attach_client(event.buf, client)
  end,
})
