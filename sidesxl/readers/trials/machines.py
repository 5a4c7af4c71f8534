"""The machines that an attack names, and which of a log's values answer to them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from math import prod

BETWEEN_MACHINES = re.compile(r'[\s,;"\[\]]+')
_ADDRESS = re.compile(r"[\d.]*$|.*[:/]")


def network_of(word: str) -> IPv4Network | IPv6Network | None:
    """The network or single address that a word names, or None."""
    try:
        return ip_network(word, strict=False)
    except ValueError:
        return None


def plain_machine(word: str) -> str:
    r"""One spelling of an address, a network or a host's name. CORP\WS01$ is ws01."""
    if "/" in word:
        return str(network_of(word) or word.lower())
    if ":" in word:
        return plain_address(word)
    return word.lower().rpartition("\\")[2].rstrip("$.")


def machines_in(cell: str) -> list[str]:
    """The machines that a cell lists, each spelt one way."""
    return [plain_machine(word) for word in BETWEEN_MACHINES.split(cell) if word]


def is_address(name: str) -> bool:
    """Whether this is an address or a network, rather than a host's name."""
    return bool(_ADDRESS.match(name))


def stem(name: str) -> str:
    """A name's first part: ws01 of ws01.corp, or t1003 of t1003.001. An address stays whole."""
    return name if is_address(name) else name.partition(".")[0]


class Names:
    """Numbers the truth's names. ws01 and ws01.corp answer to each other; two full names do not."""

    def __init__(self, names: Iterable[str]) -> None:
        self.numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
        self._by_stem: dict[str, list[int]] = {}
        self._networks: dict[tuple[int, int], dict[int, int]] = {}
        for name, number in self.numbers.items():
            self._by_stem.setdefault(stem(name), []).append(number)
            if "/" in name and (network := network_of(name)):
                free_bits = network.max_prefixlen - network.prefixlen
                of_its_size = self._networks.setdefault((network.version, free_bits), {})
                of_its_size[int(network.network_address) >> free_bits] = number

    def answering_to(self, value: str) -> list[int]:
        """The numbers of the names and networks that this value of a log answers to."""
        if (short := stem(value)) == value:
            return [*self._by_stem.get(value, ()), *self._networks_of(value)]
        return [self.numbers[name] for name in (value, short) if name in self.numbers]

    def _networks_of(self, value: str) -> list[int]:
        if self._networks:
            with suppress(ValueError):
                address = ip_address(value)
                return [
                    numbers[int(address) >> free_bits]
                    for (version, free_bits), numbers in self._networks.items()
                    if version == address.version and int(address) >> free_bits in numbers
                ]
        return []


def plain_address(text: str) -> str:
    """IPv6 in its shortest form, or as the IPv4 address that it wraps."""
    with suppress(ValueError):
        address = ip_address(text.strip("[]"))
        return str(address.ipv4_mapped or address if isinstance(address, IPv6Address) else address)
    return text.lower()


@dataclass(frozen=True)
class Target:
    """What an attack names. With no attacker, victim or port, it matches every alert."""

    attackers: tuple[str, ...]
    victims: tuple[str, ...]
    ports: tuple[int, ...]
    techniques: tuple[str, ...]

    @property
    def is_named(self) -> bool:
        return bool(self.attackers or self.victims or self.ports)

    @property
    def combinations(self) -> int:
        lists = self.attackers, self.victims, self.ports, self.techniques
        return prod(len(names) or 1 for names in lists)
