"""SDNet, IFCNN, MUFusion, SAGE, MATR, CDDFuse and EMMA, in the manner of `plain_networks.py`."""

from itertools import product

import torch
from torch import cat
from torch.nn import functional as F


def conv(w, name, x, padding="constant", stride=1):
    kernel, bias = w[f"{name}.weight"], w.get(f"{name}.bias")
    zeros = kernel.shape[-1] // 2
    if padding != "constant":
        x, zeros = F.pad(x, [zeros] * 4, padding), 0
    return F.conv2d(x, kernel, bias, stride, zeros, groups=x.shape[1] // kernel.shape[1])


def batch_norm(w, name, x):
    kinds = "running_mean", "running_var", "weight", "bias"
    return F.batch_norm(x, *(w[f"{name}.{kind}"] for kind in kinds))


def linear(w, name, x):
    return F.linear(x, w[f"{name}.weight"], w.get(f"{name}.bias"))


def layer_norm(w, name, x):
    return F.layer_norm(x, x.shape[-1:], w[f"{name}.weight"], w[f"{name}.bias"])


def sdnet(w, a, b):
    def layer(n, tag, x):
        kernel, bias = (w[f"fusion_model/layer{n}_{tag}/{kind}{n}_{tag}"] for kind in "wb")
        return F.conv2d(x, kernel, bias, padding="same")

    def branch(tag, x):
        maps = [F.leaky_relu(layer(1, tag, 2 * x - 1), 0.2)]
        for n in (2, 3, 4):
            maps.append(F.leaky_relu(layer(n, tag, cat(maps, 1)), 0.2))
        return maps

    pairs = zip(branch("ir", a), branch("vi", b), strict=True)
    return (layer(5, "fuse", cat([each for pair in pairs for each in pair], 1)).tanh() + 1) / 2


def ifcnn(w, *sources, rule=torch.maximum, divisor=1, mean=0, deviation=1):
    """On 0..255, and in colour: a grey source is repeated."""

    def block(name, x):
        return batch_norm(w, f"{name}.bn", conv(w, f"{name}.conv", x, "replicate")).relu()

    merged = None
    for source in sources:
        x = (source.expand(1, 3, -1, -1) / 255 - mean) / deviation
        features = block("conv2", conv(w, "conv1", x, "replicate"))
        merged = features if merged is None else rule(merged, features)
    return 255 * (conv(w, "conv4", block("conv3", merged / divisor)) * deviation + mean)


def mufusion(w, a, b):
    def layer(n, *maps, stride=1):
        return conv(w, f"conv{n}.1", cat(maps, 1), "reflect", stride).relu()

    total, covers = torch.zeros_like(a), torch.zeros_like(a)
    for top, left in product(*([*range(0, n - 127, 124), n - 128] for n in a.shape[2:])):
        tile = (..., slice(top, top + 128), slice(left, left + 128))
        e1 = layer(1, a[tile], b[tile])
        e2 = layer(2, e1)
        e3 = layer(3, e1, e2, stride=2)
        e4 = layer(4, e3)
        e5 = layer(5, e3, e4)
        d3 = layer(33, e3, layer(44, e4, layer(55, e5, layer(66, layer(6, e3, e4, e5)))))
        d2 = layer(22, e2, F.interpolate(d3, scale_factor=2, mode="bicubic"))
        total[tile] += conv(w, "conv11.1", cat([e1, d2], 1), "reflect").tanh()
        covers[tile] += 1
    return total / covers


def sage(w, a, b):
    def units(name, x, indices=(0, 3, 6)):
        for i in indices:
            x = F.leaky_relu(batch_norm(w, f"{name}.{i + 1}", conv(w, f"{name}.{i}", x)))
        return x

    def up(n, x, skip):
        x = cat([F.interpolate(x, skip.shape[2:], mode="bilinear"), skip], 1)
        return units(f"module{n}", units(f"adjust_channels{n}", x, [0]))

    x1 = units("module1", cat([b, a], 1))
    x2 = units("module2", F.max_pool2d(x1, 2))
    x3 = units("module3", F.max_pool2d(x2, 2))
    return conv(w, "final_decoder.0", up(5, up(4, x3, x2), x1)).tanh()


def matr(w, a, b):
    def adaptive(name, x):
        p = f"{name}.conv1"
        q = linear(w, f"{p}.ce", F.adaptive_avg_pool2d(x, 3).flatten(2))
        u = linear(w, f"{p}.gd", batch_norm(w, f"{p}.ce_bn", q).relu())
        mixed = w[f"{p}.ci.weight"] @ batch_norm(w, f"{p}.ci_bn2", q).relu()
        v = linear(w, f"{p}.gd2", batch_norm(w, f"{p}.ci_bn", mixed).relu())
        kernel = w[f"{p}.weight"] * (u + v[0, :, None]).sigmoid().unflatten(2, (3, 3))
        return batch_norm(w, f"{name}.bn1", F.conv2d(x, kernel, padding=1)).relu()

    def transform(x):
        t = x.reshape(-1, 16)
        for p in (f"basicLayer.blocks.{i}" for i in range(3)):
            value = w[f"{p}.attn.qkv.weight"][32:], w[f"{p}.attn.qkv.bias"][32:]
            t = t + linear(w, f"{p}.attn.proj", F.linear(layer_norm(w, f"{p}.norm1", t), *value))
            hidden = F.gelu(linear(w, f"{p}.mlp.fc1", layer_norm(w, f"{p}.norm2", t)))
            t = t + linear(w, f"{p}.mlp.fc2", hidden)
        return t.view(x.shape)

    h, total = adaptive("convInput", cat([a, b], 1)), 0
    for _ in range(3):
        h = adaptive("conv", h)
        total = total + adaptive("conv", transform(h))
    return conv(w, "convolutional_out.conv1", total).tanh()


RESTORMER = "qkv", "qkv_dwconv", "project_out", "temperature", "ffn"
BASE = "qkv1", "qkv2", "proj", "scale", "mlp"


def transformer_block(w, p, x, names, padding="constant"):
    def norm(n, x):
        normalised = layer_norm(w, f"{p}.norm{n}.body", x.permute(0, 2, 3, 1))
        return normalised.permute(0, 3, 1, 2).contiguous()

    point, spatial, project, temperature = (f"{p}.attn.{name}" for name in names[:4])
    qkv = conv(w, spatial, conv(w, point, norm(1, x)))
    q, k, v = qkv.reshape(3, 8, x.shape[1] // 8, -1)
    attention = (F.normalize(q, dim=-1) @ F.normalize(k, dim=-1).mT * w[temperature]).softmax(-1)
    x = x + conv(w, project, (attention @ v).view(x.shape))
    hidden = conv(w, f"{p}.{names[4]}.project_in", norm(2, x))
    gate, passed = conv(w, f"{p}.{names[4]}.dwconv", hidden, padding).chunk(2, 1)
    return x + conv(w, f"{p}.{names[4]}.project_out", F.gelu(gate) * passed)


def cddfuse(w, a, b):
    encoder, decoder = "DIDF_Encoder.module", "DIDF_Decoder.module"

    def node(name, x):
        def theta(kind, x):
            p = f"{name}.theta_{kind}.bottleneckBlock"
            x = F.relu6(conv(w, f"{p}.3", F.relu6(conv(w, f"{p}.0", x)), "reflect"))
            return conv(w, f"{p}.5", x)

        p, q = conv(w, f"{name}.shffleconv", x).chunk(2, 1)
        q = q + theta("phi", p)
        return cat([p * theta("rho", q).exp() + theta("eta", q), q], 1)

    def four_blocks(name, x):
        for i in range(4):
            x = transformer_block(w, f"{name}.{i}", x, RESTORMER)
        return x

    def encode(x):
        x = conv(w, f"{encoder}.patch_embed.proj", x)
        x = detail = four_blocks(f"{encoder}.encoder_level1", x)
        for i in range(3):
            detail = node(f"{encoder}.detailFeature.net.{i}", detail)
        return transformer_block(w, f"{encoder}.baseFeature", x, BASE), detail

    base, detail = map(torch.add, encode(a), encode(b))
    base = transformer_block(w, "BaseFuseLayer.module", base, BASE)
    x = cat([base, node("DetailFuseLayer.module.net.0", detail)], 1)
    x = four_blocks(f"{decoder}.encoder_level2", conv(w, f"{decoder}.reduce_channel", x))
    x = F.leaky_relu(conv(w, f"{decoder}.output.0", x))
    return (conv(w, f"{decoder}.output.2", x) + b).sigmoid()


def emma(w, a, b):
    """For sides that are multiples of 32."""

    def unit(name, *maps):
        x = local = conv(w, f"{name}.embed", cat(maps, 1), "reflect")
        for p in (f"{name}.LocalFeature.Extraction.{i}.conv" for i in range(2)):
            local = local + conv(w, f"{p}.2", conv(w, f"{p}.0", local, "reflect").relu(), "reflect")
        x = transformer_block(w, f"{name}.GlobalFeature", x, BASE, "reflect")
        return conv(w, f"{name}.FFN", cat([x, local], 1), "reflect")

    def encode(tag, x):
        maps = {1: unit(f"{tag}_en_1", x)}
        for n in (1, 2, 3):
            maps[n + 1] = unit(
                f"{tag}_en_{n + 1}", conv(w, f"{tag}_down{n}", maps[n], "reflect", 2)
            )
        return maps

    infrared, visible = encode("I", a), encode("V", b)
    fused = {n: unit(f"f_{n}", infrared[n], visible[n]) for n in infrared}
    x = unit("de_4", fused[4])
    for n in (3, 2, 1):
        x = F.conv_transpose2d(x, w[f"up{n + 1}.0.weight"], stride=2, padding=1).relu()
        x = unit(f"de_{n}", x, fused[n])
    return conv(w, "last.0", x, "reflect").sigmoid()


PLAIN = {each.__name__: each for each in (sdnet, ifcnn, mufusion, sage, matr, cddfuse, emma)}
