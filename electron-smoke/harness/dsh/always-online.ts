// A preload script. DSH's page does not connect while the machine has no network, although its Host is on loopback.
import { contextBridge } from 'electron';

contextBridge.executeInMainWorld({
  func: () => void Object.defineProperty(navigator, 'onLine', { value: true }),
});
