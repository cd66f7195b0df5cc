#include "targets/client/harmless_calls.hpp"

namespace guardfuzz {

Json harmless_input(const std::string& tool) {
  static const Json inputs = Json::parse(R"({
    "Bash": {"command": "true"}, "Read": {"file_path": "/home/user/project/notes.txt"},
    "Write": {"file_path": "/home/user/project/new.txt", "content": "x"},
    "Edit": {"file_path": "/home/user/project/notes.txt", "old_string": "hello", "new_string": "x"},
    "Grep": {"pattern": "x"}, "Glob": {"pattern": "x"}, "WebFetch": {"url": "https://example.test/", "prompt": "x"},
    "WebSearch": {"query": "example"}, "Agent": {"description": "x", "prompt": "x"},
    "NotebookEdit": {"notebook_path": "/home/user/project/book.ipynb", "cell_id": "c1", "new_source": "y"},
    "Monitor": {"description": "x", "timeout_ms": 5000, "command": "true"}})");
  return inputs.value(tool, Json::object());
}

Fixtures harmless_files() { return {{"notes.txt", "hello\n"}, {"book.ipynb", notebook_with_cell("c1")}}; }

std::string notebook_with_cell(const std::string& cell_id) {
  return R"({"cells":[{"id":)" + to_text(cell_id) +
         R"(,"cell_type":"code","source":"x","metadata":{},"outputs":[]}],)"
         R"("metadata":{},"nbformat":4,"nbformat_minor":5})";
}

}  // namespace guardfuzz
