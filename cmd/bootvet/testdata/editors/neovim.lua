-- Uses bootvet as a person would, in a copy of fixtures/broken. An error ends Neovim with exit status 1.

local function await(what, condition)
  assert(vim.wait(60000, condition, 10), 'gave up waiting for ' .. what)
end

local function found(rule)
  return vim.iter(vim.diagnostic.get()):find(function(d) return d.code == rule end)
end

local function edit(name)
  vim.cmd.edit(name)
  await('the server', function() return #vim.lsp.get_clients({ bufnr = 0, name = 'bootvet' }) == 1 end)
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0, 'the text lacks ' .. pattern)
end

local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end

local function hover(part)
  local window
  vim.lsp.buf.hover()
  await('a hover', function()
    window = vim.iter(vim.api.nvim_list_wins()):find(function(w) return vim.api.nvim_win_get_config(w).relative ~= '' end)
    return window
  end)
  local text = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), '\n')
  vim.api.nvim_win_close(window, true)
  assert(text:find(part, 1, true), text)
  return text
end

-- A finding inside a block scalar, one in a file that is not open, and a fix that is not saved.
edit('openshift/99-worker-kubelet.yaml')
await('findings', function() return found('exec/swallowed-directive') and found('manifest/wrong-type') end)
local swallowed = found('exec/swallowed-directive')
assert(swallowed.lnum == 23 and swallowed.col == 22, vim.inspect(swallowed))
vim.fn.cursor(24, 23)
assert(hover('exec/swallowed-directive'):find('%d  Restart=always'), 'the hover lacks the words of the command')
act('Fix exec/swallowed-directive')
await('the fix', function() return not found('exec/swallowed-directive') end)
assert(vim.bo.modified and vim.trim(vim.fn.getline(24)) == '--v=4', vim.fn.getline(24))

-- A file that was never saved, with CRLF, a name to encode, and wide characters before the mistake.
edit('hosts é/new node.bu')
vim.bo.fileformat = 'dos'
vim.api.nvim_buf_set_lines(0, 0, -1, true, {
  'variant: fcos',
  'version: 1.5.0',
  'storage:',
  '  files:',
  '  - {path: /etc/é😀, mode: 644}',
  '  - path: /etc/app.env',
  '    contents:',
  '      source: data:;base64,' .. vim.base64.encode('PORT=80\nDB_PASSWORD=hunter2hunter2\n'),
  'systemd:',
  '  units:',
  '  - name: app.service',
  '    contents: |',
  '      [Service]',
  '      EnvironmentFile=/etc/app.env',
  '      ExecStart=/bin/echo $PORT',
  '      Resta',
})
await('the mode', function() return found('ignition/decimal-mode') end)
local mode = found('ignition/decimal-mode')
assert(vim.fn.getline(5):sub(mode.col + 1, mode.end_col) == '644', vim.inspect(mode))
go_to('644')
hover('1204 in octal')
act('Ignore ignition/decimal-mode')
await('the ignore', function() return not found('ignition/decimal-mode') end)
assert(vim.startswith(vim.fn.getline(5), '  # bootvet:ignore ignition/decimal-mode '), vim.fn.getline(5))

go_to('base64')
assert(not hover('PORT=80'):find('hunter2'), 'the hover shows a secret')
go_to('ExecStart')
hover('1  80')

go_to('EnvironmentFile=\\zs')
vim.lsp.buf.definition()
await('the definition', function() return vim.fn.getline('.') == '  - path: /etc/app.env' end)

local client = vim.lsp.get_clients({ name = 'bootvet' })[1]
local at = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = vim.fn.line('$') - 1, character = 11 } }
local items = client:request_sync('textDocument/completion', at, 60000, 0).result.items
local restart = vim.iter(items):find(function(item) return item.label == 'Restart' end)
vim.lsp.util.apply_text_edits({ restart.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
assert(vim.fn.getline('$') == '      Restart=', vim.fn.getline('$'))

-- Closing the last open file of a cluster clears the findings of the others.
vim.cmd('bwipeout! openshift/99-worker-kubelet.yaml')
await('the cluster to be cleared', function() return not found('manifest/wrong-type') end)

client:stop()
await('the server to end', function() return vim.lsp.get_client_by_id(client.id) == nil end)
print('all done')
