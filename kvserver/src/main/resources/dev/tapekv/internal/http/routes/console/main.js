import { startDashboard } from './dashboard.js';
import { Editor } from './editor.js';
import { KeyList } from './key-list.js';

const editor = new Editor({
  onChange: entry => keys.update(entry),
  onDelete: key => keys.remove(key),
  onShow: key => keys.markCurrent(key),
});
const keys = new KeyList({ onChoose: key => editor.open(key), onNew: () => editor.openNew() });

keys.search();
startDashboard();
