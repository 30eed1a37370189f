//! The language server in a real editor, and the extension for VS Code.

use std::path::Path;

use crate::samples::{PATCH, overlaid};
use crate::{REPOSITORY, tool};

/// What a person would do: see the finding, take the quick fix, save, and follow an entry of the kustomization.
const STEPS: &str = r#"
vim.cmd.edit("prod/web.yaml")
local function until_findings(are_there)
  assert(vim.wait(60000, function() return (#vim.diagnostic.get(0) > 0) == are_there end), "the findings stay as they are")
end
until_findings(true)
local finding = vim.diagnostic.get(0)[1]
print(finding.code .. " on line " .. finding.lnum + 1)
vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
until_findings(false)
vim.cmd.write()

vim.cmd.edit("prod/kustomization.yaml")
assert(vim.wait(60000, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end))
vim.fn.search("base")
vim.lsp.buf.definition()
assert(vim.wait(60000, function() return vim.api.nvim_buf_get_name(0):match("base/kustomization.yaml$") ~= nil end))
"#;

#[test]
#[ignore = "needs Neovim"]
fn neovim_shows_and_fixes_a_finding_with_the_lines_of_the_manual() {
    let (project, manual) = (overlaid(), std::fs::read_to_string(format!("{REPOSITORY}/docs/editors.md")).unwrap());
    let settings = manual.split("```lua").nth(1).unwrap().split("```").next().unwrap();
    let patch = PATCH.replace("{name: server, image: nginx}", "{name: server, image: nginx, args: [🙂, 1.10]}");
    project.git("init");
    project.write("prod/web.yaml", &patch);
    project.write("steps.lua", format!("{settings}{STEPS}"));
    tool(project.path(), "nvim --clean --headless -n -l steps.lua").expect(0, "wrong-type on line 9");
    assert_eq!(project.read("prod/web.yaml"), patch.replace("1.10", "\"1.10\""));
}

#[test]
#[ignore = "needs npm"]
fn the_extension_for_vs_code_is_packaged() {
    let folder = Path::new(REPOSITORY).join("editors/vscode");
    tool(&folder, "npm install --silent --no-package-lock").expect(0, "");
    tool(&folder, "npm run package").expect(0, "extension.js").expect(0, "kube-validate.vsix");
}
