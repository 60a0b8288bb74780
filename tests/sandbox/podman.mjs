// A Docker Engine API of the test's own: podman's service, and a registry that has one image.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { cleanEnv, scratch } from '../support/programs.mjs';
import { serve, until } from '../support/servers.mjs';

const digestOf = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
const OCI = 'application/vnd.oci.image';

function busyboxLayer() {
  const root = scratch();
  ['bin', 'tmp', 'etc'].forEach((name) => fs.mkdirSync(path.join(root, name)));
  fs.chmodSync(root, 0o755);
  fs.chmodSync(path.join(root, 'tmp'), 0o1777);
  fs.copyFileSync('/bin/busybox', path.join(root, 'bin/busybox'));
  for (const applet of execFileSync('/bin/busybox', ['--list'], { encoding: 'utf8' }).trim().split('\n')) {
    if (applet !== 'busybox') fs.symlinkSync('busybox', path.join(root, 'bin', applet));
  }
  return execFileSync('tar', ['-c', '--owner=0', '--group=0', '-C', root, '.'], { maxBuffer: 1 << 30 });
}

async function startRegistry(t) {
  const tar = busyboxLayer();
  const layer = gzipSync(tar, { level: 1 });
  const architecture = { x64: 'amd64' }[process.arch] ?? process.arch;
  const config = Buffer.from(JSON.stringify({
    architecture, os: 'linux', config: { Env: ['PATH=/bin'] }, rootfs: { type: 'layers', diff_ids: [digestOf(tar)] },
  }));
  const describe = (type, bytes) => ({ mediaType: `${OCI}.${type}`, digest: digestOf(bytes), size: bytes.length });
  const manifest = JSON.stringify({
    schemaVersion: 2, config: describe('config.v1+json', config), layers: [describe('layer.v1.tar+gzip', layer)],
  });
  const content = {
    '/v2/': '{}',
    '/v2/busybox/manifests/latest': manifest,
    [`/v2/busybox/blobs/${digestOf(config)}`]: config,
    [`/v2/busybox/blobs/${digestOf(layer)}`]: layer,
  };
  const requests = [];
  const { port } = await serve(t, ({ url }, response) => {
    requests.push(url);
    response.writeHead(url in content ? 200 : 404, { 'content-type': `${OCI}.manifest.v1+json` });
    response.end(content[url]);
  });
  return { address: `127.0.0.1:${port}`, requests };
}

const containersConf = (dir) => `
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
tmp_dir = "${dir}/tmp"
[network]
network_config_dir = "${dir}/networks"
`;

/** The options of a test that calls startPodman(). */
export const needsPodman = { skip: process.getuid() !== 0 && 'podman runs in the tests\' namespace only for root' };

/** Gives env for the engine, sandbox(settings) for an agent, and containers(engine) to inspect. */
export async function startPodman(t) {
  const registry = await startRegistry(t);
  const dir = scratch({ 'registries.conf': `[[registry]]\nlocation = "${registry.address}"\ninsecure = true\n` });
  fs.writeFileSync(`${dir}/containers.conf`, containersConf(dir));
  const env = cleanEnv(dir, {
    PATH: `${process.env.PATH}:/usr/sbin`,
    CONTAINERS_CONF: `${dir}/containers.conf`,
    CONTAINERS_REGISTRIES_CONF: `${dir}/registries.conf`,
    XDG_RUNTIME_DIR: dir,
  });
  const storage = ['--root', `${dir}/root`, '--runroot', `${dir}/run`, '--storage-driver', 'vfs'];
  const podman = async (...args) => (await promisify(execFile)('podman', [...storage, ...args], { env })).stdout;
  const socket = `${dir}/podman.sock`;
  const service = spawn('podman', [...storage, 'system', 'service', '--time=0', `unix://${socket}`],
    { env, stdio: 'ignore' });
  const exited = once(service, 'exit');
  t.after(async () => {
    await podman('rm', '--all', '--force', '--time=0');
    await podman('rmi', '--all', '--force');
    service.kill('SIGKILL');
    await exited;
  });
  await until(() => fs.existsSync(socket));
  // As the "docker" group would, this lets an ordinary user's engine in.
  fs.chmodSync(dir, 0o711);
  fs.chmodSync(socket, 0o666);

  const image = `${registry.address}/busybox`;
  return {
    registry,
    socket,
    podman,
    env: { DOCKER_HOST: `unix://${socket}` },
    sandbox: ({ docker, ...rest } = {}) => ({ runtime: 'docker', docker: { image, ...docker }, ...rest }),
    async containers(engine) {
      const ids = (await podman('ps', '-aq', '--filter', `label=ocl-engine.state=${engine.stateDir}`)).match(/\w+/g);
      return ids ? JSON.parse(await podman('inspect', ...ids)) : [];
    },
  };
}
