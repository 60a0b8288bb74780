// A network namespace for each node, with a link each to the channels, the model and Redis.
// The stand-ins listen on loopback here, so a node has no loopback of its own and routes those addresses to us.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';

export const DESTINATIONS = { channels: '127.0.0.1', redis: '127.0.0.2', model: '127.0.0.3' };
const ROUTE_LOOPBACK = 'echo 1 > /proc/sys/net/ipv4/conf/all/route_localnet';
const OUR_MAC = '02:00:00:00:00:01';
const IS_ROOT = process.getuid() === 0;

const shell = (commands, wrap = []) => {
  const [program, ...args] = [...wrap, 'sh', '-ec', commands.join('\n')];
  return execFileSync(program, args, { encoding: 'utf8' });
};

/**
 * Runs this script again in a namespace whose network it may change, and exits as that does.
 * Returns nothing to that second run, and the reason if there can be none.
 */
export function enterOwnNetwork() {
  if (process.env.OCL_OWN_NETWORK) return undefined;
  const unshare = (script, ...args) => spawnSync('unshare',
    ['--net', ...IS_ROOT ? [] : ['--map-current-user', '--keep-caps'], 'sh', '-ec', script, 'sh', ...args],
    { stdio: 'inherit', env: { ...process.env, OCL_OWN_NETWORK: '1' } }).status;
  if (unshare(`${ROUTE_LOOPBACK}; ip link add name near type veth peer name far`) !== 0) {
    return 'cannot join network namespaces by veth';
  }
  return process.exit(unshare(`${ROUTE_LOOPBACK}; ip link set lo up; exec "$@"`,
    process.execPath, ...process.execArgv, ...process.argv.slice(1)) ?? 1);
}

/** wrap is a command that runs another on the host. cut() takes keys of DESTINATIONS, and by default all. */
export async function addHost(t, number) {
  const keeper = spawn('unshare', ['--net', 'sh', '-c', 'echo; exec cat'], { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(keeper.stdout, 'data');
  const enter = ['nsenter', '--target', keeper.pid, '--net'];
  const links = Object.keys(DESTINATIONS);
  // The kernel removes a namespace's links only some time after its end, and the next test needs their names.
  t.after(() => {
    try {
      shell(links.map((link) => `ip link delete ${link}${number}`));
    } finally {
      keeper.stdin.end();
    }
  });
  links.forEach((link, i) => {
    const subnet = `10.${i}.${number}`;
    shell([`ip link add name ${link}${number} address ${OUR_MAC} type veth peer name ${link} netns ${keeper.pid}`,
      `ip address add ${subnet}.1/24 dev ${link}${number}`, `ip link set ${link}${number} up`]);
    // Packets that wait for ARP would outlast their socket, and arrive when the link is mended.
    shell([ROUTE_LOOPBACK, `ip address add ${subnet}.2/24 dev ${link}`, `ip link set ${link} up`,
      `ip neighbour add ${subnet}.1 lladdr ${OUR_MAC} dev ${link} nud permanent`,
      `ip route add ${DESTINATIONS[link]} via ${subnet}.1`], enter);
  });
  // Only our end goes down, so the node's packets vanish and nothing tells it so.
  const set = (state, chosen) => shell(chosen.map((link) => `ip link set ${link}${number} ${state}`));
  return {
    address: `10.0.${number}.2`,
    wrap: [...enter, ...IS_ROOT ? [] : ['setpriv', '--ambient-caps=-all', '--inh-caps=-all']],
    cut: (chosen = links) => set('down', chosen),
    mend: () => set('up', links),
    // The third column is the bytes that the peer has not confirmed.
    hasUndelivered: (url) => /^(?!SYN-SENT)\S+ +\d+ +[1-9]/m.test(shell([`ss -Htn dst ${new URL(url).host}`], enter)),
  };
}
