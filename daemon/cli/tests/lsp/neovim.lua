-- Prints the hint on the first line, rewrites the profile, and prints the hint that replaces it.

---@return string|nil
local function first_hint()
  for _, shown in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
    if shown.inlay_hint.position.line == 0 then
      return shown.inlay_hint.label
    end
  end
end

---@param old string|nil
---@return string|nil
local function print_next_hint(old)
  vim.wait(90000, function()
    return first_hint() ~= nil and first_hint() ~= old
  end, 50)
  io.stdout:write(tostring(first_hint()), "\n")
  return first_hint()
end

local ran, failure = pcall(function()
  local first = print_next_hint(nil)
  vim.fn.writefile(vim.fn.readfile("next.folded"), "after.folded")
  print_next_hint(first)
end)
if not ran then
  io.stderr:write(failure)
end
vim.cmd("qall!")
