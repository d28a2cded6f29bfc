import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

// What is in `dependencies` stays out of the main bundle, as codex-host's binaries need. Its preload script is ready-made.
export default defineConfig({ main: {}, renderer: { plugins: [react()] } });
