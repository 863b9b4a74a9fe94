"""Networks as a researcher would write them in PyTorch: whole images, layer after layer.

Each takes the tensors of the authors' file by name, and two 1×1×H×W images on the method's scale.
They are the yardstick for speed, and a second statement of what the networks compute.
"""

import torch
from formula_weights import TENSORFLOW, formula_tensors
from torch import cat
from torch.nn import functional as F


def tensors_of(method):
    tensors = {name: torch.from_numpy(t).float() for name, t in formula_tensors(method).items()}
    for name, tensor in tensors.items():
        if method in TENSORFLOW and tensor.ndim == 4:
            tensors[name] = tensor.permute(3, 2, 0, 1).contiguous()
    return tensors


def conv(w, name, x, reflect=False, dilation=1, groups=1):
    kernel, bias = w[f"{name}.weight"], w.get(f"{name}.bias")
    if reflect:
        return F.conv2d(F.pad(x, [1] * 4, "reflect"), kernel, bias)
    return F.conv2d(x, kernel, bias, 1, dilation * (kernel.shape[-1] // 2), dilation, groups)


def batch_norm(w, name, x, stored=True):
    statistics = [w[f"{name}.running_{each}"] if stored else None for each in ("mean", "var")]
    return F.batch_norm(x, *statistics, w[f"{name}.weight"], w[f"{name}.bias"], not stored)


def densefuse(w, a, b):
    def encode(x):
        x = conv(w, "conv1.conv2d", x, reflect=True).relu()
        for i in range(3):
            x = cat([x, conv(w, f"DB1.denseblock.{i}.dense_conv.conv2d", x, True).relu()], 1)
        return x

    x = (encode(a) + encode(b)) / 2
    for i in range(2, 6):
        x = conv(w, f"conv{i}.conv2d", x, reflect=True).relu()
    return x


def u2fusion(w, a, b):
    x, tensors = cat([b, a], 1), list(w.values())
    for i, (bias, kernel) in enumerate(zip(tensors[::2], tensors[1::2], strict=True)):
        y = F.conv2d(F.pad(x, [1] * 4, "reflect"), kernel, bias)
        x = cat([F.leaky_relu(y, 0.2), x], 1) if 1 <= i <= 5 else F.leaky_relu(y, 0.2)
    return (y.tanh() + 1) / 2


def fusiongan(w, a, b):
    def layer(i, x):
        return F.conv2d(x, w[f"fusion_model/layer{i}/w{i}"], w[f"fusion_model/layer{i}/b{i}"])

    x = F.pad(2 * cat([a, b], 1) - 1, [6] * 4, "replicate")
    for i in range(1, 5):
        x = F.leaky_relu(F.instance_norm(layer(i, x)), 0.2)
    return (layer(5, x).tanh() + 1) / 2


def superfusion(w, a, b):
    def layer(name, x):
        return conv(w, f"{name}.model.0", x)

    def chain(name, count, x):
        for i in range(count):
            x = F.leaky_relu(layer(f"{name}.{i}", x))
        return x

    def sweep(name, x, axis, step):
        gain, bias = (w[f"{name}_weight.{part}"].view(-1, 1) for part in ("weight", "bias"))
        first, *rest = x.unbind(axis)[::step]
        lines = [first.relu()]
        for line in rest:
            lines.append((gain * lines[-1] + bias + line).relu())
        return torch.stack(lines[::step], axis)

    def sweeps(name, x):
        ways = {"up": (2, -1), "right": (3, 1), "down": (2, 1), "left": (3, -1)}
        return cat([sweep(f"{name}.{way}", x, *how) for way, how in ways.items()], 1)

    a, b = chain("encoder_ir", 4, a), chain("encoder_vi", 4, b)
    x = layer("SAM.conv2", sweeps("SAM.irnn1", layer("SAM.conv_in", cat([a, b], 1))))
    mask = layer("SAM.conv_out", F.leaky_relu(layer("SAM.conv3", sweeps("SAM.irnn2", x))))
    return (layer("decoder.3", chain("decoder", 3, mask * a + (1 - mask) * b)).tanh() + 1) / 2


def swinfusion(w, a, b):
    height, width = a.shape[2:]
    rows, columns = (8 * (side // 8 + 1) for side in (height, width))

    def norm(name, x):
        return F.layer_norm(x, [60], w[f"{name}.weight"], w[f"{name}.bias"])

    def linear(name, x):
        return F.linear(x, w[f"{name}.weight"], w[f"{name}.bias"])

    def cut(x, shift):
        x = x.roll((-shift, -shift), (0, 1)).view(rows // 8, 8, columns // 8, 8, -1)
        return x.transpose(1, 2).flatten(0, 1).flatten(1, 2)

    place = 15 * (torch.arange(64) // 8) + torch.arange(64) % 8
    band = cut((2 * (torch.arange(rows)[:, None] < 4) + (torch.arange(columns) < 4))[..., None], 4)
    mask = -100.0 * (band != band.mT)[:, None]

    def attend(name, shift, *maps):
        names = ["q", "kv"] if len(maps) == 2 else ["qkv"]
        q, k, v = (
            part.unflatten(2, (6, 10)).transpose(1, 2)
            for each, x in zip(names, maps, strict=True)
            for part in linear(f"{name}.{each}", cut(x, shift)).split(60, 2)
        )
        table = w[f"{name}.relative_position_bias_table"]
        scores = (q / 10**0.5) @ k.mT + table[place[:, None] - place + 112].permute(2, 0, 1)
        x = (scores + mask if shift else scores).softmax(3) @ v
        x = linear(f"{name}.proj", x.transpose(1, 2).flatten(2))
        x = x.view(rows // 8, columns // 8, 8, 8, 60).transpose(1, 2).reshape(rows, columns, 60)
        return x.roll((shift, shift), (0, 1))

    def blocks(group, count, *maps):
        tags = ["_A", "_B"] if len(maps) == 2 else [""]
        maps = list(maps)
        for i in range(count):
            name = f"{group}.blocks.{i}"
            normed = [norm(f"{name}.norm1{tag}", x) for tag, x in zip(tags, maps, strict=True)]
            for j, tag in enumerate(tags):
                x = maps[j] + attend(f"{name}.attn{tag}", 4 * (i % 2), *normed[:: 1 - 2 * j])
                hidden = F.gelu(linear(f"{name}.mlp{tag}.fc1", norm(f"{name}.norm2{tag}", x)))
                maps[j] = x + linear(f"{name}.mlp{tag}.fc2", hidden)
        return maps

    def layer(name, x):
        return F.leaky_relu(conv(w, name, x), 0.2)

    def embed(x):
        return norm("patch_embed.norm", x[0].permute(1, 2, 0))

    def image(name, x):
        return norm(name, x).permute(2, 0, 1)[None].contiguous()

    def extract(tag, x):
        x = cat([x, x.flip(2)], 2)[:, :, :rows]
        x = layer("conv_first2_A", layer("conv_first1_A", cat([x, x.flip(3)], 3)[..., :columns]))
        [x] = blocks(f"layers_Ex_{tag}.0.residual_group", 4, embed(x))
        return norm("patch_embed.norm", norm(f"norm_Ex_{tag}", x))

    a, b = extract("A", a), extract("B", b)
    for group in (f"layers_Fusion.{i}.residual_group" for i in range(2)):
        a, b = blocks(group, 2, *blocks(f"{group}_A", 2, a), *blocks(f"{group}_B", 2, b))
    x = cat([image("norm_Fusion_A", a), image("norm_Fusion_B", b)], 1)
    [x] = blocks("layers_Re.0.residual_group", 4, embed(layer("conv_after_body_Fusion", x)))
    x = layer("conv_last2", layer("conv_last1", image("norm_Re", x)))
    return conv(w, "conv_last3", x)[..., :height, :width]


def seafusion(w, a, b):
    def layer(name, x):
        return F.leaky_relu(conv(w, f"{name}.conv", x), 0.2)

    def block(name, x):
        dense = cat([x, layer(f"{name}.dense.conv1", x)], 1)
        dense = cat([dense, layer(f"{name}.dense.conv2", dense)], 1)
        g1, g2 = (conv(w, f"{name}.sobelconv.conv{axis}", x, groups=x.shape[1]) for axis in "xy")
        residual = conv(w, f"{name}.convup.conv", g1.abs() + g2.abs())
        return F.leaky_relu(conv(w, f"{name}.convdown.conv", dense) + residual, 0.1)

    def encode(name, x):
        return block(f"{name}_rgbd2", block(f"{name}_rgbd1", layer(f"{name}_conv", x)))

    x = cat([encode("vis", b), encode("inf", a)], 1)
    x = layer("decode2", layer("decode3", layer("decode4", x)))
    return (conv(w, "decode1.conv", x).tanh() + 1) / 2


def tardal(w, a, b, stored=False):
    def layer(name, x):
        return batch_norm(w, f"{name}.1", conv(w, f"{name}.0", x), stored).relu()

    x = layer("encoder", cat([a, b], 1))
    for i in range(3):
        x = cat([x, layer(f"dense.{i}", x)], 1)
    x = layer("fuse.2", layer("fuse.1", conv(w, "fuse.0.0", x).relu()))
    return conv(w, "fuse.3.0", x).tanh()


def lrrnet(w, a, b):
    def layer(name, x):
        return conv(w, f"{name}.conv2d", x, reflect=True)

    def encode(name, x):
        def shrink(t):
            return t.sign() * (t.abs() - w[f"{name}.lamj"][..., None, None]).relu()

        x = 255 * (x - x.min()) / (255 * (x.max() - x.min()) + 1e-5)
        z = shrink(layer(f"{name}.conv_W00", x))
        for block in (f"{name}.lrrblock{i}" for i in range(4)):
            step = layer(f"{block}.conv_Wdtz", x - layer(f"{block}.conv_Wdz", z))
            z = shrink(w[f"{name}.lamz"] * z + step)
        return z.chunk(2, 1)

    def decode(kind, of_a, of_b):
        return cat(
            [layer(f"decoder.conv_Re{kind}x", of_a), layer(f"decoder.conv_Re{kind}y", of_b)], 1
        )

    base, salient = map(decode, "ZU", encode("get_ls1", a), encode("get_ls2", b))
    return layer("decoder.conv_ReL", base) + layer("decoder.conv_ReH", salient)


def reconet(w, a, b):
    def attend(name, x, f):
        return x * conv(w, name, cat([x.maximum(f), (x + f) / 2], 1)).sigmoid()

    def layer(name, x, dilation=1):
        return batch_norm(w, f"{name}.1", conv(w, f"{name}.0", x, dilation=dilation))

    f = a.maximum(b)
    for _ in range(3):
        x = cat([attend("att_a_conv", a, f), f, attend("att_b_conv", b, f)], 1)
        f = layer(
            "fus_conv", cat([layer(f"dil_conv_{d}", x, d).relu() for d in (1, 2, 3)], 1)
        ).tanh()
    return f


def didfuse(w, a, b):
    def layer(n, x, activation=None):
        first = int(n in (1, 7))
        name = f"cov{n}.cov{n}"
        x = batch_norm(w, f"{name}.{first + 1}", conv(w, f"{name}.{first}", x, reflect=first))
        return activation(x) if activation else F.prelu(x, w[f"{name}.{first + 2}.weight"])

    def encode(x):
        e1 = layer(1, x)
        e2 = layer(2, e1)
        return e1, e2, layer(3, e2, torch.tanh), layer(4, e2, torch.tanh)

    s1, s2, s3, s4 = map(torch.add, encode(a), encode(b))
    x = layer(6, cat([layer(5, cat([s3, s4], 1)), s2], 1))
    return layer(7, cat([x, s1], 1), torch.sigmoid)


PLAIN = {
    network.__name__: network
    for network in (
        *(densefuse, u2fusion, fusiongan, superfusion, swinfusion),
        *(seafusion, tardal, lrrnet, reconet, didfuse),
    )
}
