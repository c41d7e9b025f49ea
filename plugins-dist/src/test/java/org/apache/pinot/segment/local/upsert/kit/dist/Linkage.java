package org.apache.pinot.segment.local.upsert.kit.dist;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.pinot.segment.local.upsert.kit.release.Signature;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Resolves what the archive refers to, as a JVM would when it first ran each instruction. */
final class Linkage {
  private static final String KIT = "org/apache/pinot/segment/local/upsert/kit/";

  private final ClassFiles classes;
  private final Set<String> broken = new TreeSet<>();

  Linkage(ClassFiles classes) {
    this.classes = classes;
  }

  /** Missing classes and members, those out of reach, and abstract methods left without a body. */
  Set<String> brokenReferences() {
    for (ClassNode type : classes.kit) {
      type.accept(
          new ClassRemapper(
              new ClassNode(),
              new Remapper(Opcodes.ASM9) {
                @Override
                public String map(String name) {
                  if (classes.find(name).isEmpty() && !name.startsWith("org/jspecify/")) {
                    broken.add("class " + name);
                  }
                  return name;
                }
              }));
      type.methods.forEach(method -> method.instructions.forEach(step -> resolve(type, step)));
      if ((type.access & Opcodes.ACC_ABSTRACT) == 0) {
        requireBodies(type);
      }
    }
    return broken;
  }

  private void resolve(ClassNode from, AbstractInsnNode step) {
    if (step instanceof MethodInsnNode call) {
      require(from, call.owner, call.name, call.desc, call.getOpcode() == Opcodes.INVOKESTATIC);
      if (classes
          .find(call.owner)
          .filter(owner -> call.itf != ((owner.access & Opcodes.ACC_INTERFACE) != 0))
          .isPresent()) {
        broken.add("class or interface " + call.owner);
      }
    } else if (step instanceof FieldInsnNode field) {
      require(
          from,
          field.owner,
          field.name,
          field.desc,
          field.getOpcode() == Opcodes.GETSTATIC || field.getOpcode() == Opcodes.PUTSTATIC);
    } else if (step instanceof InvokeDynamicInsnNode lambda) {
      for (Object argument : lambda.bsmArgs) {
        if (argument instanceof Handle target) {
          require(
              from,
              target.getOwner(),
              target.getName(),
              target.getDesc(),
              target.getTag() == Opcodes.H_INVOKESTATIC);
        }
      }
    }
  }

  private void require(
      ClassNode from, String owner, String name, String descriptor, boolean isStatic) {
    // A method handle's invoke takes any arguments.
    if (owner.startsWith("[") || owner.startsWith("java/lang/invoke/")) {
      return;
    }
    boolean inherits =
        classes.lineageOf(StringUtils.substringBefore(from.name, "$")).stream()
            .anyMatch(each -> each.name.equals(owner));
    int reach =
        Opcodes.ACC_PUBLIC
            | (inherits || owner.startsWith(KIT) || owner.startsWith("java/")
                ? Opcodes.ACC_PROTECTED
                : 0);
    if (!has(owner, name, descriptor, isStatic, reach)) {
      broken.add(owner + "." + name + descriptor);
    }
  }

  boolean has(Signature member) {
    return has(
        member.owner.replace('.', '/'),
        member.name,
        member.descriptor,
        member.isStatic,
        Opcodes.ACC_PUBLIC);
  }

  private boolean has(String owner, String name, String descriptor, boolean isStatic, int reach) {
    for (ClassNode type :
        Iterables.limit(classes.lineageOf(owner), name.equals("<init>") ? 1 : Integer.MAX_VALUE)) {
      Optional<Integer> access =
          Stream.concat(
                  type.methods.stream()
                      .filter(each -> each.name.equals(name) && each.desc.equals(descriptor))
                      .map(each -> each.access),
                  type.fields.stream()
                      .filter(each -> each.name.equals(name) && each.desc.equals(descriptor))
                      .map(each -> each.access))
              .findAny();
      if (access.isPresent()) {
        return isStatic == ((access.get() & Opcodes.ACC_STATIC) != 0)
            && (type.name.startsWith(KIT) || (access.get() & reach) != 0);
      }
    }
    return false;
  }

  private void requireBodies(ClassNode type) {
    Map<Boolean, Set<String>> byAbstract =
        classes.lineageOf(type.name).stream()
            .flatMap(each -> each.methods.stream())
            .collect(
                Collectors.partitioningBy(
                    method -> (method.access & Opcodes.ACC_ABSTRACT) != 0,
                    Collectors.mapping(method -> method.name + method.desc, Collectors.toSet())));
    Sets.difference(byAbstract.get(true), byAbstract.get(false))
        .forEach(method -> broken.add("no body for " + type.name + "." + method));
  }

  /** The kit's methods that override one of Pinot's. */
  Set<String> overrides() {
    Set<String> overrides = new TreeSet<>();
    for (ClassNode type : classes.kit) {
      Set<String> open =
          classes.lineageOf(type.name).stream()
              .filter(
                  each -> each.name.startsWith("org/apache/pinot/") && !each.name.startsWith(KIT))
              .flatMap(each -> each.methods.stream())
              .filter(method -> (method.access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0)
              .filter(
                  method ->
                      (method.access & (Opcodes.ACC_FINAL | Opcodes.ACC_STATIC)) == 0
                          && !method.name.equals("<init>"))
              .map(method -> method.name + method.desc)
              .collect(Collectors.toSet());
      type.methods.stream()
          .map(method -> method.name + method.desc)
          .filter(open::contains)
          .forEach(method -> overrides.add(type.name + "." + method));
    }
    return overrides;
  }
}
