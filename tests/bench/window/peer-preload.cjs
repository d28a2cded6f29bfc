const { contextBridge, ipcRenderer } = require('electron');

contextBridge.exposeInMainWorld('peer', {
  onNotification: (listener) => void ipcRenderer.on('notification', (_, notification) => listener(notification)),
});
ipcRenderer.on('port', ({ ports }) => globalThis.postMessage('peer', '*', ports));
